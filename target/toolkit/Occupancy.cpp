#include "target/toolkit/Occupancy.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct Multiprocessor {
  unsigned Warps, Blocks, SharedKiB;
};
} // namespace

/// NVIDIA's technical specifications for each compute capability.
static Multiprocessor limitsOf(const Gpu &G) {
  switch (G.number()) {
  case 70:
  case 72:
    return {64, 32, 96};
  case 75:
    return {32, 16, 64};
  case 80:
    return {64, 32, 164};
  case 86:
  case 88:
    return {48, 16, 100};
  case 87:
    return {48, 16, 164};
  case 90:
  case 100:
  case 103:
    return {64, 32, 228};
  case 101:
  case 110:
    return {48, 24, 228};
  default:
    return {48, 24, 100};
  }
}

double occupancy(const Gpu &G, const KernelUsage &Usage, unsigned Threads) {
  // Each of four partitions hands out its registers to warps in units of 256.
  constexpr unsigned Partitions = 4, RegistersEach = 16384, WarpSize = 32;
  Multiprocessor Limits = limitsOf(G);
  unsigned BlockWarps = divideCeil(Threads, WarpSize);
  unsigned WarpRegisters =
      alignTo(std::max(Usage.Registers, 1U) * WarpSize, 256);
  unsigned Warps =
      std::min(Limits.Warps, RegistersEach / WarpRegisters * Partitions);
  unsigned Blocks = std::min(Limits.Blocks, Warps / BlockWarps);
  // From sm_80 on, the driver keeps 1 KiB for each block.
  unsigned Shared = G.number() >= 80 ? alignTo(Usage.Shared + 1024, 128)
                                     : alignTo(Usage.Shared, 256);
  if (Shared)
    Blocks = std::min(Blocks, Limits.SharedKiB * 1024 / Shared);
  return static_cast<double>(Blocks * BlockWarps) / Limits.Warps;
}

} // namespace ptxforge

#include "target/toolkit/Occupancy.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace ptxforge {

double occupancy(const Gpu &G, const KernelUsage &Usage, unsigned Threads) {
  // Each of four partitions hands out its registers to warps in units of 256.
  constexpr unsigned Partitions = 4, RegistersEach = 16384, WarpSize = 32;
  const Chip &Limits = *G.TheChip;
  unsigned BlockWarps = divideCeil(Threads, WarpSize);
  unsigned WarpRegisters =
      alignTo(std::max(Usage.Registers, 1U) * WarpSize, 256);
  unsigned Warps =
      std::min(Limits.Warps, RegistersEach / WarpRegisters * Partitions);
  unsigned Blocks = std::min(Limits.Blocks, Warps / BlockWarps);
  if (unsigned Shared = G.sharedBytesTaken(Usage.Shared))
    Blocks = std::min(Blocks, Limits.SharedKiB * 1024 / Shared);
  return static_cast<double>(Blocks * BlockWarps) / Limits.Warps;
}

} // namespace ptxforge

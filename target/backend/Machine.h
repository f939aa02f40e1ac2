// LLVM's NVPTX backend: setting it up, and running it.

#ifndef PTXFORGE_TARGET_BACKEND_MACHINE_H
#define PTXFORGE_TARGET_BACKEND_MACHINE_H

#include "target/Gpu.h"
#include <cstdint>
#include <memory>

namespace llvm {
class Module;
class TargetMachine;
} // namespace llvm

namespace ptxforge {

inline constexpr llvm::StringLiteral TargetTriple = "nvptx64-nvidia-cuda";

enum class OptLevel : uint8_t { O0, O1, O2, O3, Os, Oz };

/// All that a TargetMachine is made from.
struct MachineSpec {
  const Gpu *TheGpu;
  PtxVersion Ptx;
  OptLevel Level;
  bool operator==(const MachineSpec &) const = default;
};

/// Registers the backend and sets LLVM's process-wide options, once.
void initializeLLVM();

std::string dataLayout();

/// This thread's machine, which is good until the next call here or of emitPtx.
/// Making one takes a twentieth of a small link.
llvm::TargetMachine &machineFor(const MachineSpec &Spec);

/// Names the GPU and the PTX version on every function, as front ends do.
void stampTarget(llvm::Module &M, const MachineSpec &Spec);

/// Lowers \p M, which is of no use afterwards. Errors go to its context.
std::string emitPtx(llvm::Module &M, const MachineSpec &Spec);

} // namespace ptxforge

#endif

// Running ptxas and fatbinary.

#ifndef PTXFORGE_TARGET_TOOLKIT_ASSEMBLE_H
#define PTXFORGE_TARGET_TOOLKIT_ASSEMBLE_H

#include "target/Gpu.h"
#include "llvm/ADT/StringMap.h"

namespace ptxforge {

class Diagnostics;
class Target;
class Toolkit;

/// What ptxas says that a kernel uses. All but the registers are bytes.
struct KernelUsage {
  unsigned Registers = 0;
  unsigned SpillStores = 0;
  unsigned SpillLoads = 0;
  unsigned Stack = 0;
  unsigned Shared = 0;
};

struct Cubin {
  std::string Bytes;
  llvm::StringMap<KernelUsage> Usage;
};

llvm::Expected<Cubin> assemble(llvm::StringRef Ptx, const Target &T,
                               llvm::ArrayRef<std::string> ExtraArgs,
                               const Toolkit &Cuda, Diagnostics &Diag);

/// Reads the output of `ptxas -v`.
llvm::StringMap<KernelUsage> parseUsage(llvm::StringRef Log);

struct FatbinImage {
  const Gpu *TheGpu;
  llvm::StringRef Cubin, Ptx;
};

/// Packs every cubin, and for GPUs yet to come the PTX of the newest image.
llvm::Expected<std::string> makeFatbin(llvm::ArrayRef<FatbinImage> Images,
                                       const Toolkit &Cuda, Diagnostics &Diag);

} // namespace ptxforge

#endif

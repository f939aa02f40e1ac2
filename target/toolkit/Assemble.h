// Running ptxas, nvlink and fatbinary.

#ifndef PTXFORGE_TARGET_TOOLKIT_ASSEMBLE_H
#define PTXFORGE_TARGET_TOOLKIT_ASSEMBLE_H

#include "target/Gpu.h"
#include "llvm/ADT/StringMap.h"

namespace ptxforge {

class Target;
struct Tools;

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

struct PtxModule {
  llvm::StringRef Ptx;
  const Target &TheTarget;
  /// If it is large, it is assembled in parts, and linked. That is far quicker,
  /// but makes calls dearer, and tells nothing of what a kernel uses.
  bool MayBeCut = false;
};

llvm::Expected<std::vector<Cubin>>
assemble(llvm::ArrayRef<PtxModule> Modules,
         llvm::ArrayRef<std::string> ExtraArgs, const Tools &Cuda);

/// Reads the output of `ptxas -v`.
llvm::StringMap<KernelUsage> parseUsage(llvm::StringRef Log);

struct FatbinImage {
  const Gpu *TheGpu;
  llvm::StringRef Cubin, Ptx;
};

/// Packs every cubin, and for GPUs yet to come the PTX of the newest image.
llvm::Expected<std::string> makeFatbin(llvm::ArrayRef<FatbinImage> Images,
                                       const Tools &Cuda);

} // namespace ptxforge

#endif

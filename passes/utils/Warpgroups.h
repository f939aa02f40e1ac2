// The products of warpgroups, which run while their threads go on: `wgmma`.

#ifndef PTXFORGE_PASSES_UTILS_WARPGROUPS_H
#define PTXFORGE_PASSES_UTILS_WARPGROUPS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class GlobalValue;
class Instruction;
class Module;
} // namespace llvm

namespace ptxforge {

struct PassContext;

bool isWarpgroupProduct(const llvm::Instruction &I);
bool startsWarpgroupProduct(const llvm::Function &F);

/// Whether \p I is a `setmaxnreg`.
bool tradesRegisters(const llvm::Instruction &I);

/// Whether the GPU may have them, and their speed matters: not at -O0.
bool mayOverlapProducts(const PassContext &Ctx);

/// In that case, the kernels that may start one.
llvm::SmallVector<llvm::GlobalValue *> multiplyingKernels(llvm::Module &M,
                                                          PassContext &Ctx);

} // namespace ptxforge

#endif

// The parameters that are lengths, widths and the like.

#ifndef PTXFORGE_PASSES_LOOPS_SIZES_H
#define PTXFORGE_PASSES_LOOPS_SIZES_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class LoopInfo;
class Value;
} // namespace llvm

namespace ptxforge {

/// The 64-bit parameters, or parts of such, that the indices of \p F are made
/// of or compared with. Other numbers may well be large.
llvm::SmallVector<llvm::Value *> findSizes(llvm::Function &F,
                                           const llvm::LoopInfo &Loops);

/// Has \p F run a copy of its body unless all \p Sizes are below 2^31.
void requireSmall(llvm::Function &F, llvm::ArrayRef<llvm::Value *> Sizes);

} // namespace ptxforge

#endif

// A kernel whose part has lowered it comes back into the module as an outline,
// which only has its stack, makes its calls and names its variables. The late
// passes judge it by that, and must not change it.

#ifndef PTXFORGE_PASSES_UTILS_OUTLINES_H
#define PTXFORGE_PASSES_UTILS_OUTLINES_H

#include "llvm/IR/Function.h"

namespace ptxforge {

/// On an outline, the value is its number of instructions.
inline constexpr llvm::StringLiteral FinishedAttribute = "ptxforge-finished";

/// Whether the PTX of \p F has been written already.
inline bool isFinished(const llvm::Function &F) {
  return F.hasFnAttribute(FinishedAttribute);
}

} // namespace ptxforge

#endif

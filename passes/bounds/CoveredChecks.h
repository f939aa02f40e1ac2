// The checks of a loop that a test before it can stand in for.

#ifndef PTXFORGE_PASSES_BOUNDS_COVEREDCHECKS_H
#define PTXFORGE_PASSES_BOUNDS_COVEREDCHECKS_H

#include "passes/bounds/LoopRanges.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"

namespace ptxforge {

/// One term of a check, and the test that covers it.
struct Covered {
  llvm::BasicBlock *Block; ///< The check ends it.
  llvm::Value *Term;
  Guard By;
};

struct Coverage {
  llvm::SmallVector<Covered> Terms;
  /// Whether the block has to vote on the tests.
  bool Votes;
};

/// Writes the tests in the loop's preheader; dead code may be left.
Coverage coverChecks(const LoopContext &Ctx);

// Once the loop runs only if the tests pass:

/// Where a check was passed, indexes by the plain form of what it checked.
void usePlainIndices(const LoopContext &Ctx, llvm::ArrayRef<Covered> All);
void removeChecks(llvm::ArrayRef<Covered> All);

} // namespace ptxforge

#endif

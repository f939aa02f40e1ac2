// The threads of a block must all run the same copy of a loop with a barrier.
// If the test that chooses differs among them, they can vote on it.

#ifndef PTXFORGE_PASSES_BOUNDS_BLOCKVOTE_H
#define PTXFORGE_PASSES_BOUNDS_BLOCKVOTE_H

#include "llvm/ADT/DenseSet.h"

namespace llvm {
class DominatorTree;
class Loop;
class Value;
} // namespace llvm

namespace ptxforge {

/// The values and branches of a function that may differ within a block.
using Divergent = llvm::DenseSet<const llvm::Value *>;

/// Whether one more barrier, before \p L, would only have threads wait sooner.
bool canVoteBefore(const llvm::Loop &L, const llvm::DominatorTree &DT,
                   const Divergent &Differing);

} // namespace ptxforge

#endif

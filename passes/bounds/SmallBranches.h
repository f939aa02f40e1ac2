// ptxas predicates a small branch, so that its loads overlap with those around
// it, but not if the branch holds a check. So a check is lifted out of such a
// branch, and over one.

#ifndef PTXFORGE_PASSES_BOUNDS_SMALLBRANCHES_H
#define PTXFORGE_PASSES_BOUNDS_SMALLBRANCHES_H

#include "passes/utils/Checks.h"

namespace ptxforge {

/// Nobody sees such a store if its thread then traps, since a block's memory
/// ends with the launch.
bool isSharedStore(const llvm::Instruction &I);

/// Moves \p C, with all of its block, above the small branch that it is in or
/// that it follows. Returns whether it could.
bool liftAboveBranch(Check &C);

} // namespace ptxforge

#endif

// What decides whether a function gets some of the optimizer's passes.

#ifndef PTXFORGE_PASSES_PIPELINE_CONDITIONS_H
#define PTXFORGE_PASSES_PIPELINE_CONDITIONS_H

#include "passes/Passes.h"

namespace ptxforge {

using Condition = bool(llvm::Function &,
                       llvm::AnalysisManager<llvm::Function> &);

Condition isHot;
Condition hasLoops;

/// For each block that it joins to the first, jump threading works the
/// dominators out anew.
Condition hasManyBlocks;

/// Scalar evolution goes through all of them for each question, and asks of
/// each whether it dominates, which is slow while blocks come and go.
Condition hasManyAssumptions;

/// A constraint has a column for each value that the facts above it name.
Condition hasFewComparisons;

/// For each value in one arm, GVN goes through its like in all the others.
Condition hasFewCases;

Condition hasLoopsToSpeedUp;
Condition usesStack;
Condition callsItself;

/// Whether mark-global-pointers has yet to see some pointer from the host.
Condition hasUnmarkedPointers;

/// Whether it puts a table of functions on its stack, and a loop calls through
/// a pointer.
Condition callsLocalObjects;

/// Such as `min` or `clamp`, whose result no caller takes for an Option.
Condition onlyComputesNumber;

} // namespace ptxforge

#endif

// `y[i] += x[k]` in a loop over k stores in every iteration, and each load
// waits for that store, because x and y might overlap. If a test before the
// loop shows that they do not, the sum can stay in a register. So can
// the fields of a record.

#ifndef PTXFORGE_PASSES_BOUNDS_ACCUMULATORS_H
#define PTXFORGE_PASSES_BOUNDS_ACCUMULATORS_H

#include "llvm/ADT/SetVector.h"

namespace llvm {
class AAResults;
class DominatorTree;
class Instruction;
class Loop;
class Value;
} // namespace llvm

namespace ptxforge {

struct LoopContext;

/// Whether \p L stores to a place that is fixed while it runs.
bool storesToFixedPlace(const llvm::Loop &L, const llvm::DominatorTree &DT);

struct Accumulation {
  /// Passes only if the two kinds of access never meet.
  llvm::Value *Test = nullptr;
  llvm::SmallSetVector<llvm::Instruction *, 4> Sums, Operands;
};

/// One for each place that has sums. Writes the tests in the loop's preheader;
/// dead code may be left.
llvm::SmallVector<Accumulation, 0> testAccumulations(const LoopContext &Ctx,
                                                     llvm::AAResults &AA);

/// Tells alias analysis what the test shows, in a loop that it now guards.
void markApart(const Accumulation &A, llvm::Loop &L);

} // namespace ptxforge

#endif

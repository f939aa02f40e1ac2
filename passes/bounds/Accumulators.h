// `y[i] += x[k]` in a loop over k stores in every iteration, and each load
// waits for that store, because x and y might overlap. If a test before the
// loop shows that they do not, the sum can stay in a register.

#ifndef PTXFORGE_PASSES_BOUNDS_ACCUMULATORS_H
#define PTXFORGE_PASSES_BOUNDS_ACCUMULATORS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class AAResults;
class Instruction;
class Loop;
class Value;
} // namespace llvm

namespace ptxforge {

struct LoopContext;

/// Whether \p L stores, and only to places that are fixed while it runs.
bool onlyAccumulates(const llvm::Loop &L);

struct Accumulation {
  /// Passes only if the two kinds of access never meet. Null if there is none.
  llvm::Value *Test = nullptr;
  llvm::SmallVector<llvm::Instruction *, 4> Sums, Operands;
};

/// Writes the test in the loop's preheader; dead code may be left.
Accumulation testAccumulation(const LoopContext &Ctx, llvm::AAResults &AA);

/// Tells alias analysis what the test shows, in a loop that it now guards.
void markApart(const Accumulation &A, llvm::Loop &L);

} // namespace ptxforge

#endif

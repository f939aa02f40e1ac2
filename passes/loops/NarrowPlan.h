// What the ranges of a function's integers allow to be done in 32 bits.

#ifndef PTXFORGE_PASSES_LOOPS_NARROWPLAN_H
#define PTXFORGE_PASSES_LOOPS_NARROWPLAN_H

#include "passes/Passes.h"
#include "llvm/ADT/ArrayRef.h"

namespace llvm {
class Instruction;
class LoopInfo;
class ScalarEvolution;
class Use;
class Value;
} // namespace llvm

namespace ptxforge {

class ValueRanges;

class NarrowPlan {
public:
  /// Takes the values \p Small to be below 2^31.
  NarrowPlan(llvm::Function &F, llvm::ArrayRef<llvm::Value *> Small,
             llvm::AnalysisManager<llvm::Function> &FAM);

  /// Returns whether there was anything to do.
  bool carryOut() const;

  /// In instructions of the GPU, each by a guess at how often it runs.
  uint64_t saved() const { return Saved; }
  uint64_t work() const { return Work; }

private:
  unsigned add(llvm::Instruction &I, ValueRanges &Ranges);
  unsigned addFactors(llvm::Instruction &Product, ValueRanges &Ranges);
  void addUndefined(llvm::Instruction &I, ValueRanges &Ranges);
  void keepCountersWhole(const llvm::LoopInfo &Loops);

  llvm::ScalarEvolution &SE;
  /// The instructions that 32 bits will do for, and whether each has a sign.
  llvm::SmallVector<std::pair<llvm::Instruction *, bool>> Fitting;
  /// The same for the factors of products that need more.
  llvm::SmallVector<std::pair<llvm::Use *, bool>> Factors;
  /// Comparisons that can go only one way, and which.
  llvm::SmallVector<std::pair<llvm::Instruction *, bool>> Settled;
  /// What the ranges have taken for zero.
  llvm::SmallVector<llvm::Use *> Undefined;
  uint64_t Saved = 0, Work = 0;
};

} // namespace ptxforge

#endif

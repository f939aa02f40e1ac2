// After `if t < 16`, `2 * t + 1` is below 32, even if it was worked out before
// the test. LLVM narrows only the value that is tested.

#ifndef PTXFORGE_PASSES_UTILS_RANGESAT_H
#define PTXFORGE_PASSES_UTILS_RANGESAT_H

#include "passes/utils/Comparisons.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ConstantRange.h"

namespace llvm {
class DataLayout;
} // namespace llvm

namespace ptxforge {

/// The range of \p I, from that of each \p Operand, if it is a select or an
/// operation on two integers.
std::optional<llvm::ConstantRange>
rangeOfArithmetic(const llvm::Instruction &I,
                  llvm::function_ref<llvm::ConstantRange(unsigned)> Operand);

/// The ranges of integers in one block, unless they are poison.
class RangesAt {
public:
  RangesAt(llvm::BasicBlock &BB, const llvm::DominatorTree &DT);
  llvm::ConstantRange of(llvm::Value *V, unsigned Depth = 10);

private:
  llvm::ConstantRange rangeAnywhere(llvm::Value *V) const;
  llvm::ConstantRange resultOf(llvm::Value *V, unsigned Depth);

  const llvm::DataLayout &DL;
  llvm::SmallVector<Comparison> Facts;
  llvm::DenseMap<llvm::Value *, llvm::ConstantRange> Known;
};

} // namespace ptxforge

#endif

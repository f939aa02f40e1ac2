// Narrows the ranges of a thread's index and of the size of its block to the
// kernel's launch bound, which can prove checks on shared arrays.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Intrinsics.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

bool boundThreadIndices(Function &F, AnalysisManager<Function> &) {
  unsigned Bound = launchBound(F);
  if (Bound == 0 || Bound >= 1024)
    return false;
  for (Instruction &I : instructions(F)) {
    bool IsSize = registerReadBy(I) == SpecialRegister::BlockSize;
    if (!IsSize && registerReadBy(I) != SpecialRegister::ThreadIndex)
      continue;
    auto *Call = cast<CallInst>(&I);
    ConstantRange Range(APInt(32, IsSize), APInt(32, Bound + IsSize));
    Call->addRangeRetAttr(
        Range.intersectWith(Call->getRange().value_or(Range)));
  }
  return true;
}

} // namespace ptxforge

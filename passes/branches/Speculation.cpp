#include "passes/branches/Speculation.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

bool isCostly(const Instruction &I) {
  return (I.getOpcode() == Instruction::FDiv ||
          intrinsicOf(I) == Intrinsic::sqrt) &&
         !I.hasApproxFunc();
}

std::optional<unsigned> costOfSpeculating(BasicBlock &Arm) {
  if (!Arm.getUniquePredecessor())
    return std::nullopt;
  unsigned Cost = 0;
  for (Instruction &I : drop_end(Arm)) {
    if (isa<PHINode>(I) || I.mayReadFromMemory() || isCostly(I) ||
        I.isIntDivRem() || isConvergent(I) ||
        (isa<CallBase>(I) && !isa<IntrinsicInst>(I)) ||
        !isSafeToSpeculativelyExecute(&I))
      return std::nullopt;
    ++Cost;
  }
  return Cost;
}

void speculate(BasicBlock &Arm) {
  BasicBlock *Head = Arm.getUniquePredecessor();
  hoistAllInstructionsInto(Head, Head->getTerminator(), &Arm);
}

} // namespace ptxforge

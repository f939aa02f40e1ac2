// To count a loop that steps down to a signed bound, scalar evolution adds the
// step to the distance. If the two exceed the counter's type, the loop is taken
// to end at once. It does that only for a step that is `nsw`, or for a bound
// that leaves room. See LLVM's pull request 217744.
//
// So where the bound may leave no room, the step loses its flag.

#include "passes/Passes.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ptxforge {

static ConstantRange signedRangeOf(Value *V, const DataLayout &DL) {
  return ConstantRange::fromKnownBits(computeKnownBits(V, DL),
                                      /*IsSigned=*/true);
}

/// Whether \p Counter is compared with what may be less than \p Step above the
/// least number.
static bool hasLowBound(Instruction &Counter, const APInt &Step) {
  return any_of(Counter.uses(), [&](Use &U) {
    auto *Compare = dyn_cast<ICmpInst>(U.getUser());
    if (!Compare || !Compare->isSigned())
      return false;
    Value *Bound = Compare->getOperand(1 - U.getOperandNo());
    const DataLayout &DL = Counter.getDataLayout();
    APInt Least = signedRangeOf(Bound, DL).getSignedMin();
    // A narrower number that is extended leaves half of the range.
    if (ComputeNumSignBits(Bound, DL) > 1)
      Least = APIntOps::smax(
          Least, APInt::getSignedMinValue(Step.getBitWidth()).ashr(1));
    return Least.slt(APInt::getSignedMinValue(Step.getBitWidth()) + Step);
  });
}

bool unflagCountdowns(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (BasicBlock &BB : F) {
    for (PHINode &Counter : BB.phis()) {
      BinaryOperator *Next = nullptr;
      Value *Start = nullptr, *Step = nullptr;
      if (!Counter.getType()->isIntegerTy() ||
          !matchSimpleRecurrence(&Counter, Next, Start, Step) ||
          !is_contained({Instruction::Add, Instruction::Sub},
                        Next->getOpcode()) ||
          !Next->hasNoSignedWrap())
        continue;
      ConstantRange Steps = signedRangeOf(Step, F.getDataLayout());
      // A step that is added is taken for one down only if it is known to be.
      APInt Most = Next->getOpcode() == Instruction::Sub ? Steps.getSignedMax()
                   : Steps.isAllNegative()
                       ? -Steps.getSignedMin()
                       : APInt::getZero(Steps.getBitWidth());
      if (Most.ugt(1) &&
          (hasLowBound(Counter, Most) || hasLowBound(*Next, Most))) {
        Next->setHasNoSignedWrap(false);
        Changed = true;
      }
    }
  }
  return Changed;
}

} // namespace ptxforge

// From LLVM 23 on, InstCombine marks a minimum or maximum `nsz` if it cannot
// meet zeros of both signs. But that flag lets the next run give the operands
// any sign, and drop the very `x + 0.0` that the proof stood on. No later
// version is known to be free of this.
//
// The flag gains nothing on a GPU, so it is dropped after each run.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

bool dropInferredFlags(Function &F, AnalysisManager<Function> &) {
  static constexpr Intrinsic::ID Extremes[] = {
      Intrinsic::maximum, Intrinsic::maximumnum, Intrinsic::maxnum,
      Intrinsic::minimum, Intrinsic::minimumnum, Intrinsic::minnum};
  if (!InfersNoSignedZeros)
    return false;
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (Call && is_contained(Extremes, Call->getIntrinsicID()) &&
        Call->hasNoSignedZeros()) {
      Call->setHasNoSignedZeros(false);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge

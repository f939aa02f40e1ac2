// With one register for both operands, ptxas's copysign.f64 can lose the sign.
// No version is known to be free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

static bool copiesOwnSign(const Instruction &I) {
  return intrinsicOf(I) == Intrinsic::copysign &&
         I.getOperand(0) == I.getOperand(1) && I.getOperand(0) != &I;
}

void foldOwnSign(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, copiesOwnSign))
    replaceAndErase(*I, I->getOperand(0));
}

} // namespace ptxforge

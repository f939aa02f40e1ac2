// LLVM's backend takes `x < 0 ? x : 0` for a minimum, which for -0 gives -0
// rather than +0. No version is known to be free of this.
//
// It leaves a choice alone if the comparison has another use, so that gets a
// fake one.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

void keepSignedZeros(Module &M, PassContext &) {
  for (Instruction *Select : findInstructions(M, mayChooseWrongZero))
    IRBuilder<>(Select).CreateIntrinsic(Intrinsic::fake_use,
                                        Select->getOperand(0));
}

} // namespace ptxforge

// Instruction selection turns `a < n && b < n` into `max(a, b) < n`. On 64 bits
// that takes a GPU four instructions for each operand rather than two, and most
// bounds checks have this form. A comparison with a second use is left alone,
// so each gets a fake one. No version of LLVM is known to be free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

void keepComparisons(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes())
    return;
  for (Instruction *Compare : findInstructions(M, [](Instruction &I) {
         return isa<ICmpInst>(I) && cast<ICmpInst>(I).isRelational() &&
                I.getOperand(0)->getType()->isIntegerTy(64) && I.hasOneUse() &&
                !isa<Constant>(I.getOperand(1)) &&
                match(I.user_back(), m_LogicalOp());
       }))
    IRBuilder<>(Compare->getNextNode())
        .CreateIntrinsic(Intrinsic::fake_use, Compare);
}

} // namespace ptxforge

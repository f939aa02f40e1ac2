// replace-software-math has left each call for the sake of a NaN's bits. If the
// program cannot tell them, the call goes. Any other is put under a branch.

#include "passes/Passes.h"
#include "passes/legalize/HardwareMath.h"
#include "passes/legalize/NanPayloads.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// By now the select that the call was given may be folded away, or be one with
/// the program's own. And the call may have lost a constant argument.
static void settle(CallInst &Call) {
  // A conversion makes no NaN of its own.
  bool Converts =
      !Call.arg_empty() && Call.getType() != Call.getArgOperand(0)->getType();
  if (!bitsCanBeSeen(Call) ||
      (Converts && mayBeAnyNan(*Call.getArgOperand(0)))) {
    IRBuilder<> B(&Call);
    if (Value *Result = emitInHardware(
            Call.getFnAttr(ForNansAttribute).getValueAsString(), Call, B))
      return replaceAndErase(Call, Result);
  }
  auto *Choice =
      Call.hasOneUse() ? dyn_cast<SelectInst>(Call.user_back()) : nullptr;
  if (!Choice)
    return;
  bool IfHolds = Choice->getTrueValue() == &Call;
  Value *Exact = IfHolds ? Choice->getFalseValue() : Choice->getTrueValue();
  IRBuilder<> B(Choice);
  Value *IsNan = frozen(B, IfHolds ? Choice->getCondition()
                                   : B.CreateNot(Choice->getCondition()));
  BasicBlock *Head = Choice->getParent();
  Instruction *Then = SplitBlockAndInsertIfThen(
      IsNan, Choice, /*Unreachable=*/false,
      MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  Call.moveBefore(Then->getIterator());
  B.SetInsertPoint(Choice);
  PHINode *Result = B.CreatePHI(Call.getType(), 2);
  Result->addIncoming(Exact, Head);
  Result->addIncoming(&Call, Then->getParent());
  replaceAndErase(*Choice, Result);
  // Given a NaN, little is left of a conversion.
  if (InlineFunctionInfo Info; Converts)
    InlineFunction(Call, Info);
}

bool settleNans(Module &M) {
  SmallVector<Instruction *> Calls = findInstructions(M, isForNans);
  for (Instruction *Call : reverse(Calls))
    settle(*cast<CallInst>(Call));
  return !Calls.empty();
}

} // namespace ptxforge

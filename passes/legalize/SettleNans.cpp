// replace-software-math has left each call for the sake of a NaN's bits. Most
// programs cannot tell them: arithmetic on a NaN, and a NaN that arithmetic has
// made, may have any. Such a call goes. Any other is put under a branch.

#include "passes/Passes.h"
#include "passes/legalize/HardwareMath.h"
#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

static bool isForNans(const Value &V) {
  return isa<CallInst>(V) && cast<CallInst>(V).hasFnAttr(ForNansAttribute);
}

/// Whether \p V is a float that may be any NaN, if it is one.
static bool isArithmetic(const Value &V) {
  switch (intrinsicOf(V)) {
  case Intrinsic::ceil:
  case Intrinsic::floor:
  case Intrinsic::fma:
  case Intrinsic::maximum:
  case Intrinsic::maximumnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::minimumnum:
  case Intrinsic::minnum:
  case Intrinsic::rint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
  case Intrinsic::sqrt:
  case Intrinsic::trunc:
    return true;
  default:
    return isa<BinaryOperator, CastInst>(V) && !isa<BitCastInst>(V) &&
           V.getType()->isFloatingPointTy();
  }
}

static bool passesBitsOn(const Value &V) {
  return isa<PHINode, SelectInst, UnaryOperator, FreezeInst>(V) ||
         intrinsicOf(V) == Intrinsic::fabs || isForNans(V);
}

static bool bitsCanBeSeen(Instruction &Result) {
  constexpr size_t MaxCopies = 64;
  SmallSetVector<Value *, 8> Copies;
  Copies.insert(&Result);
  for (size_t Next = 0; Next < Copies.size(); ++Next) {
    for (User *U : Copies[Next]->users()) {
      if (passesBitsOn(*U) && Copies.size() < MaxCopies)
        Copies.insert(U);
      else if (!Copies[Next]->getType()->isFloatingPointTy() ||
               (!isArithmetic(*U) &&
                !isa<FCmpInst, FPToSIInst, FPToUIInst>(U) &&
                !isSaturatingConversion(*cast<Instruction>(U))))
        return true;
    }
  }
  return false;
}

/// By now the select that the call was given may be folded away, or be one with
/// the program's own. And the call may have lost a constant argument.
static void settle(CallInst &Call) {
  // A conversion makes no NaN of its own.
  bool Converts =
      !Call.arg_empty() && Call.getType() != Call.getArgOperand(0)->getType();
  if (!bitsCanBeSeen(Call) ||
      (Converts && isArithmetic(*Call.getArgOperand(0)))) {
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

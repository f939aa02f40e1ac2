#include "passes/loops/Narrowing.h"
#include "passes/loops/ValueRanges.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

bool isWide(const Value *V) { return V->getType()->isIntegerTy(64); }

bool ignoresHighBits(const Instruction &I) {
  return isa<PHINode, SelectInst>(I) || I.isBitwiseLogicOp() ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul,
                       Instruction::Shl},
                      I.getOpcode());
}

bool fitsIn(const ConstantRange &Words, Instruction &I,
            function_ref<ConstantRange(Value *)> RangeOf) {
  auto Within = [&](const ConstantRange &Limits, Value *V) {
    return Limits.contains(RangeOf(V));
  };
  auto OperandsFit = [&](const ConstantRange &Limits) {
    return Within(Limits, I.getOperand(0)) && Within(Limits, I.getOperand(1));
  };
  // To extend the sign keeps both orders; to add zeros, only the unsigned one.
  auto Compares = [&](bool IsSigned) {
    return OperandsFit(IsSigned ? Words.intersectWith(signedWords()) : Words);
  };
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return isWide(I.getOperand(0)) && Compares(Compare->isSigned());
  bool Unsigned = Words == unsignedWords();
  if (isa<UIToFPInst>(I))
    return Unsigned && isWide(I.getOperand(0)) &&
           Within(Words, I.getOperand(0));
  if (!isWide(&I) ||
      (I.isShift() &&
       !Within(ConstantRange::getFull(5).zeroExtend(64), I.getOperand(1))))
    return false;
  if (ignoresHighBits(I))
    return Within(Words, &I);
  if (auto *Extreme = dyn_cast<MinMaxIntrinsic>(&I))
    return Compares(Extreme->isSigned());
  if (intrinsicOf(I) == Intrinsic::abs)
    return Within(signedWords(), I.getOperand(0)) && Within(Words, &I);
  return Unsigned &&
         (intrinsicOf(I) == Intrinsic::usub_sat ||
          is_contained(
              {Instruction::UDiv, Instruction::URem, Instruction::LShr},
              I.getOpcode())) &&
         OperandsFit(Words);
}

int savedByNarrowing(const Instruction &I) {
  if (isa<PHINode>(I))
    return 0;
  if (I.isIntDivRem())
    return 8;
  return isa<IntrinsicInst>(I) ? 3 : I.getOpcode() == Instruction::Mul ? 2 : 1;
}

Value *lowHalf(Value *V, IRBuilderBase &B) {
  return isa<ZExtInst, SExtInst>(V)
             ? B.CreateIntCast(cast<User>(V)->getOperand(0), B.getInt32Ty(),
                               isa<SExtInst>(V))
             : B.CreateTrunc(V, B.getInt32Ty());
}

static Value *narrowCopy(Instruction &I, IRBuilder<> &B) {
  if (Intrinsic::ID ID = intrinsicOf(I)) {
    Value *Left = lowHalf(I.getOperand(0), B);
    return B.CreateBinaryIntrinsic(
        ID, Left,
        ID == Intrinsic::abs ? B.getFalse() : lowHalf(I.getOperand(1), B));
  }
  Instruction *Copy = B.Insert(I.clone());
  Copy->dropPoisonGeneratingFlags();
  if (isWide(&I))
    Copy->mutateType(B.getInt32Ty());
  if (auto *Phi = dyn_cast<PHINode>(Copy)) {
    // Two edges from one block must bring the same value.
    for (BasicBlock *From :
         SmallSetVector<BasicBlock *, 4>(from_range, Phi->blocks())) {
      B.SetInsertPoint(From->getTerminator());
      Phi->setIncomingValueForBlock(
          From, lowHalf(Phi->getIncomingValueForBlock(From), B));
    }
  } else {
    B.SetInsertPoint(Copy);
    for (Use &Operand : Copy->operands())
      if (isWide(Operand))
        Operand = lowHalf(Operand, B);
  }
  B.SetInsertPoint(*Copy->getInsertionPointAfterDef());
  return Copy;
}

Value *narrow(Instruction &I, bool IsSigned) {
  IRBuilder<> B(&I);
  Value *Copy = narrowCopy(I, B);
  if (!isWide(&I)) {
    replaceAndErase(I, Copy);
    return Copy;
  }
  Value *Wide = B.CreateIntCast(Copy, I.getType(), IsSigned);
  for (User *U : make_early_inc_range(I.users()))
    if (isa<TruncInst>(U) && U->getType() == Copy->getType())
      replaceAndErase(*cast<Instruction>(U), Copy);
  replaceAndErase(I, Wide);
  return Wide;
}

} // namespace ptxforge

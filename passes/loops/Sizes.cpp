#include "passes/loops/Sizes.h"
#include "passes/loops/Narrowing.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/Tail.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

/// The operands that are hardly large if \p I is an index. A mask, a shift or a
/// remainder makes an index of anything.
static ArrayRef<Use> termsOf(Instruction &I) {
  ArrayRef<Use> All(I.op_begin(), I.op_end());
  if (I.getOpcode() == Instruction::URem)
    return All.drop_front();
  if (I.getOpcode() == Instruction::LShr) {
    auto *Count = dyn_cast<ConstantInt>(I.getOperand(1));
    return Count && Count->getValue().ult(16) ? All : ArrayRef<Use>();
  }
  if (I.getOpcode() == Instruction::And) {
    auto *Mask = dyn_cast<ConstantInt>(I.getOperand(1));
    return Mask && Mask->getValue().getActiveBits() > 32 ? All
                                                         : ArrayRef<Use>();
  }
  return isa<BinaryOperator, PHINode, SelectInst, FreezeInst, MinMaxIntrinsic,
             SaturatingInst>(I) &&
                 I.getOpcode() != Instruction::Xor
             ? All
             : ArrayRef<Use>();
}

SmallVector<Value *> findSizes(Function &F, const LoopInfo &Loops) {
  SmallSetVector<Value *, 32> Related;
  auto Add = [&](Value *V) {
    if (isWide(V) && !isa<Constant>(V))
      Related.insert(V);
  };
  for (Instruction &I : instructions(F)) {
    if (isa<GetElementPtrInst>(I))
      for_each(I.operand_values(), Add);
    // The count of a loop, or a 32-bit number that is checked.
    if (auto *Compare = dyn_cast<ICmpInst>(&I))
      if (const Loop *L = Loops.getLoopFor(I.getParent());
          (L && L->getLatchCmpInst() == Compare && Compare->isEquality()) ||
          any_of(I.operand_values(), IsaPred<ZExtInst, SExtInst>))
        for_each(I.operand_values(), Add);
  }
  SmallVector<Value *> Sizes;
  for (size_t Next = 0; Next < Related.size(); ++Next) {
    Value *V = Related[Next];
    if (!isa<FreezeInst>(V) && findParamOrigin(*V)) {
      if (none_of(V->users(), IsaPred<IntToPtrInst>))
        Sizes.push_back(V);
    } else if (auto *I = dyn_cast<Instruction>(V)) {
      for (Value *Term : termsOf(*I))
        Add(Term);
    }
    for (User *U : V->users())
      if (isa<ICmpInst>(U))
        for_each(U->operand_values(), Add);
  }
  return Sizes;
}

void requireSmall(Function &F, ArrayRef<Value *> Sizes) {
  auto EmitTest = [&](IRBuilderBase &B, const Tail &Rest) {
    Value *Bits = B.getInt64(0);
    for (Value *Size : Sizes) {
      moveOutOfTail(Size, Rest, *B.GetInsertPoint());
      // One that is never used may be undefined.
      Value *Fixed = frozen(B, Size);
      if (Fixed != Size)
        Size->replaceUsesWithIf(Fixed, [&](Use &U) {
          return Rest.contains(cast<Instruction>(U.getUser())->getParent());
        });
      Bits = B.CreateOr(Fixed, Bits);
    }
    return B.CreateICmpULE(Bits, B.getInt64(INT32_MAX));
  };
  addSecondBody(F.front().front(), "small", ".large", EmitTest);
}

} // namespace ptxforge

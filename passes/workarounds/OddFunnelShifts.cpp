// LLVM's backend reduces the count of a funnel shift such as i200's with a
// division that it has no library for, and aborts. No version is known to be
// free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

static bool isOddFunnelShift(const Instruction &I) {
  return is_contained({Intrinsic::fshl, Intrinsic::fshr}, intrinsicOf(I)) &&
         I.getType()->getScalarSizeInBits() > 64 &&
         !isPowerOf2_32(I.getType()->getScalarSizeInBits());
}

static void lowerFunnelShift(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  Type *T = Call.getType(), *Wide = T->getExtendedType();
  unsigned Bits = T->getScalarSizeInBits();
  Value *High = B.CreateShl(B.CreateZExt(Call.getArgOperand(0), Wide), Bits);
  Value *Both = B.CreateOr(High, B.CreateZExt(Call.getArgOperand(1), Wide));
  Value *Count = B.CreateZExt(
      B.CreateURem(Call.getArgOperand(2), ConstantInt::get(T, Bits)), Wide);
  if (Call.getIntrinsicID() == Intrinsic::fshl)
    Count = B.CreateSub(ConstantInt::get(Wide, Bits), Count);
  replaceAndErase(Call, B.CreateTrunc(B.CreateLShr(Both, Count), T));
}

void lowerOddFunnelShifts(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, isOddFunnelShift))
    lowerFunnelShift(cast<IntrinsicInst>(*I));
}

} // namespace ptxforge

// On a GPU without bfloat instructions, LLVM's backend takes the absolute value
// as a float and rounds it back, which quiets a NaN. No version is known to be
// free of this.
//
// It would make the same of an `and` in IR, so the sign is cleared in PTX.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"

using namespace llvm;

namespace ptxforge {

static bool clearsBFloatSign(const Instruction &I) {
  return is_contained({Intrinsic::fabs, Intrinsic::copysign}, intrinsicOf(I)) &&
         I.getType()->getScalarType()->isBFloatTy();
}

static void lowerSign(Instruction &I) {
  IRBuilder<> B(&I);
  Type *Bits = B.getInt16Ty();
  Value *Result =
      B.CreateCall(InlineAsm::get(FunctionType::get(Bits, Bits, false),
                                  "and.b16 $0, $1, 0x7fff;", "=h,h",
                                  /*hasSideEffects=*/false),
                   B.CreateBitCast(I.getOperand(0), Bits));
  if (intrinsicOf(I) == Intrinsic::copysign)
    Result = B.CreateOr(
        Result, B.CreateAnd(B.CreateBitCast(I.getOperand(1), Bits), 0x8000));
  replaceAndErase(I, B.CreateBitCast(Result, I.getType()));
}

void lowerBFloatSigns(Module &M, PassContext &Ctx) {
  if (Ctx.TheTarget.gpu().hasBFloatFma())
    return;
  for (Instruction *I : findInstructions(M, clearsBFloatSign))
    for (Instruction *Lane : I->getType()->isVectorTy()
                                 ? scalarize(*I)
                                 : SmallVector<Instruction *>{I})
      lowerSign(*Lane);
}

} // namespace ptxforge

// Rust's `as` saturates a float that does not fit its integer, and the backend
// spends three comparisons on that. But `cvt` saturates by itself, at 32 or 64
// bits. It makes a NaN zero only from 32 bits to 32.

#include "passes/Passes.h"
#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static void selectConversion(Instruction &I) {
  IRBuilder<> B(&I);
  Value *X = I.getOperand(0), *Whole = emitCvt(B, I);
  if (!Whole)
    return;
  Type *Wide = Whole->getType();
  unsigned Bits = I.getType()->getIntegerBitWidth();
  auto Limit = [&](Intrinsic::ID Pick, int64_t Bound) {
    Whole = B.CreateBinaryIntrinsic(Pick, Whole,
                                    ConstantInt::getSigned(Wide, Bound));
  };
  if (X->getType()->isDoubleTy() || Bits > 32)
    Whole = B.CreateSelect(B.CreateFCmpUNO(X, X), Constant::getNullValue(Wide),
                           Whole);
  if (Wide != I.getType() && intrinsicOf(I) == Intrinsic::fptosi_sat) {
    Limit(Intrinsic::smin, maxIntN(Bits));
    Limit(Intrinsic::smax, minIntN(Bits));
  } else if (Wide != I.getType()) {
    Limit(Intrinsic::umin, maxIntN(Bits + 1));
  }
  replaceAndErase(I, B.CreateTrunc(Whole, I.getType()));
}

void selectConversions(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, isSaturatingConversion))
    selectConversion(*I);
}

} // namespace ptxforge

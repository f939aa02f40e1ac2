// Rust's `as` saturates a float that does not fit its integer, and the backend
// spends three comparisons on that. But `cvt` saturates by itself, at 32 or 64
// bits. It makes a NaN zero only from 32 bits to 32.
//
// The other way, an integer of 8 or 16 bits is converted in a slow unit, and
// one of 32 beside the other arithmetic. So is one of 64, which the backend
// converts in place of its low half if it is told that the two are equal.
//
// `round` takes one step in that unit, where the backend would spend two.

#include "passes/Passes.h"
#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static void selectConversion(Instruction &I) {
  IRBuilder<> B(&I);
  Value *X = I.getOperand(0);
  // A maximum with zero is the cheaper way to be rid of a NaN.
  bool Raises = X->getType()->isFloatTy() && I.getType()->isIntegerTy(64) &&
                intrinsicOf(I) == Intrinsic::fptoui_sat;
  if (Raises)
    I.setOperand(0, B.CreateIntrinsic(Intrinsic::nvvm_fmax_f,
                                      {X, ConstantFP::getZero(X->getType())}));
  Value *Whole = emitCvt(B, I);
  if (!Whole)
    return;
  Type *Wide = Whole->getType();
  unsigned Bits = I.getType()->getIntegerBitWidth();
  auto Limit = [&](Intrinsic::ID Pick, int64_t Bound) {
    Whole = B.CreateBinaryIntrinsic(Pick, Whole,
                                    ConstantInt::getSigned(Wide, Bound));
  };
  if (!Raises && (X->getType()->isDoubleTy() || Bits > 32))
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

static bool convertsSmallInteger(const Instruction &I) {
  return isa<SIToFPInst, UIToFPInst>(I) && I.getType()->isFloatTy() &&
         (I.getOperand(0)->getType()->isIntegerTy(8) ||
          I.getOperand(0)->getType()->isIntegerTy(16));
}

static bool isLoadedInPieces(const Value &Word) {
  return isa<LoadInst>(Word) && cast<LoadInst>(Word).getAlign() < 4;
}

static Value *widenedOperand(Instruction &I) {
  IRBuilder<> B(&I);
  Value *Small = I.getOperand(0), *Word = nullptr;
  uint64_t Shift = 0;
  // ptxas would fold a mask back into the slow conversion, but not a `prmt`.
  if (isa<UIToFPInst>(I) && Small->getType()->isIntegerTy(8) &&
      (match(Small, m_Trunc(m_LShr(m_Value(Word), m_ConstantInt(Shift)))) ||
       match(Small, m_Trunc(m_Value(Word)))) &&
      Word->getType()->isIntegerTy(32) && Shift % 8 == 0 && Shift < 32 &&
      !isLoadedInPieces(*Word))
    return B.CreateIntrinsic(
        Intrinsic::nvvm_prmt,
        {Word, B.getInt32(0), B.getInt32(0x7770 + Shift / 8)});
  return B.CreateIntCast(Small, B.getInt32Ty(), isa<SIToFPInst>(I));
}

/// A sum that is rounded towards zero never reaches the next whole number
/// early.
static void selectRound(Instruction &I) {
  IRBuilder<> B(&I);
  Value *X = I.getOperand(0);
  Value *Half = B.CreateCopySign(ConstantFP::get(X->getType(), 0.5), X);
  Value *Sum =
      B.CreateIntrinsic(X->getType()->isFloatTy() ? Intrinsic::nvvm_add_rz_f
                                                  : Intrinsic::nvvm_add_rz_d,
                        {X, Half});
  replaceAndErase(I, B.CreateUnaryIntrinsic(Intrinsic::trunc, Sum));
}

static bool isRound(const Instruction &I) {
  return intrinsicOf(I) == Intrinsic::round &&
         (I.getType()->isFloatTy() || I.getType()->isDoubleTy());
}

static bool isConvertedHalf(const Instruction &I) {
  return isa<TruncInst>(I) &&
         any_of(I.users(), IsaPred<UIToFPInst, SIToFPInst>);
}

void selectConversions(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, isSaturatingConversion))
    selectConversion(*I);
  for (Instruction *I : findInstructions(M, convertsSmallInteger))
    I->setOperand(0, widenedOperand(*I));
  for (Instruction *I : findInstructions(M, isConvertedHalf))
    I->dropPoisonGeneratingFlags();
  for (Instruction *I : findInstructions(M, isRound))
    selectRound(*I);
}

} // namespace ptxforge

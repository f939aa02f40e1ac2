// Conversions between floats and integers of more than 64 bits, for which the
// backend would need a library, and from integers to bfloat, which before sm_90
// it rounds twice. All go through double, with no branch and no call.
//
// It also gets conversions to i1 backwards, and loses the sign from i1 to
// bfloat. Those become a comparison and a select.

#include "passes/Passes.h"
#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include <cmath>

using namespace llvm;

namespace ptxforge {

static constexpr unsigned FractionBits = 52;
static constexpr unsigned ExponentBias = 1023;

/// Keeps as many leading bits as convert exactly, and ORs all the others into
/// the last. That bit lies below the result's, so only one rounding counts.
static Value *integerToFloat(IRBuilderBase &B, Value *X, Type *To,
                             bool Signed) {
  if (X->getType()->getIntegerBitWidth() < 64)
    X = B.CreateIntCast(X, B.getInt64Ty(), Signed);
  Type *T = X->getType();
  Value *Magnitude =
      Signed ? B.CreateBinaryIntrinsic(Intrinsic::abs, X, B.getFalse()) : X;
  unsigned Kept = To->isDoubleTy() ? 64 : FractionBits + 1;
  Value *Shift = B.CreateBinaryIntrinsic(
      Intrinsic::usub_sat, ConstantInt::get(T, T->getIntegerBitWidth() - Kept),
      B.CreateBinaryIntrinsic(Intrinsic::ctlz, Magnitude, B.getFalse()));
  Value *Top = B.CreateLShr(Magnitude, Shift);
  Value *Inexact = B.CreateICmpNE(B.CreateShl(Top, Shift), Magnitude);
  Value *Bits = B.CreateTrunc(Top, B.getInt64Ty());
  Bits = B.CreateOr(Bits, B.CreateZExt(Inexact, B.getInt64Ty()));
  Value *Result = B.CreateUIToFP(Bits, B.getDoubleTy());
  Result = B.CreateLdexp(Result, B.CreateTrunc(Shift, B.getInt32Ty()));
  if (Signed) {
    Value *Negated = B.CreateFNeg(Result);
    Result = B.CreateSelect(B.CreateIsNeg(X), Negated, Result);
  }
  return B.CreateFPTrunc(Result, To);
}

/// Shifts the significand into place. Out of range, the result is poison.
static Value *doubleToInteger(IRBuilderBase &B, Value *X, Type *To) {
  Value *Bits = B.CreateBitCast(X, B.getInt64Ty());
  Value *Exponent = B.CreateAnd(B.CreateLShr(Bits, FractionBits), 0x7ff);
  uint64_t One = uint64_t(1) << FractionBits;
  Value *Significand = B.CreateOr(B.CreateAnd(Bits, One - 1), One);
  Value *Point = B.getInt64(ExponentBias + FractionBits);
  Value *Left = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Exponent, Point);
  Value *Right = B.CreateBinaryIntrinsic(
      Intrinsic::umin,
      B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Point, Exponent),
      B.getInt64(63));
  Value *Whole = B.CreateZExt(B.CreateLShr(Significand, Right), To);
  Value *Magnitude = B.CreateShl(Whole, B.CreateZExt(Left, To));
  Value *Negated = B.CreateNeg(Magnitude);
  return B.CreateSelect(B.CreateIsNeg(Bits), Negated, Magnitude);
}

static Value *saturate(IRBuilderBase &B, Value *X, Value *InRange,
                       bool Signed) {
  Type *To = InRange->getType();
  unsigned Width = To->getIntegerBitWidth();
  double Limit = std::ldexp(1.0, static_cast<int>(Width - Signed));
  auto Choose = [&](Value *Condition, const APInt &Bound, Value *Otherwise) {
    return B.CreateSelect(Condition, ConstantInt::get(To, Bound), Otherwise);
  };
  auto Double = [&](double D) { return ConstantFP::get(X->getType(), D); };
  Value *Result = Choose(B.CreateFCmpOGE(X, Double(Limit)),
                         Signed ? APInt::getSignedMaxValue(Width)
                                : APInt::getMaxValue(Width),
                         InRange);
  Result = Choose(
      B.CreateFCmpOLE(X, Double(Signed ? -Limit : 0)),
      Signed ? APInt::getSignedMinValue(Width) : APInt::getZero(Width), Result);
  return Choose(B.CreateFCmpUNO(X, X), APInt::getZero(Width), Result);
}

static bool isUnsupportedConversion(Instruction &I, const Gpu &G) {
  bool ToFloat = isa<SIToFPInst, UIToFPInst>(I);
  if (!ToFloat && !isa<FPToSIInst, FPToUIInst>(I) && !isSaturatingConversion(I))
    return false;
  Type *Float = I.getType(), *Integer = I.getOperand(0)->getType();
  if (!ToFloat)
    std::swap(Float, Integer);
  if (Float->getScalarSizeInBits() > 64 || Float->isScalableTy())
    return false;
  bool RoundsTwice = ToFloat && Float->getScalarType()->isBFloatTy() &&
                     !G.convertsIntegersToBFloat();
  return Integer->getScalarSizeInBits() > (RoundsTwice ? 24 : 64) ||
         (Integer->isIntOrIntVectorTy(1) &&
          (!ToFloat || Float->getScalarType()->is16bitFPTy()));
}

static void lowerConversion(Instruction &I) {
  IRBuilder<> B(&I);
  Value *X = I.getOperand(0);
  if (X->getType()->isIntegerTy(1))
    return replaceAndErase(
        I, B.CreateSelect(
               X, ConstantFP::get(I.getType(), isa<SIToFPInst>(I) ? -1 : 1),
               ConstantFP::getZero(I.getType())));
  if (I.getType()->isFloatingPointTy())
    return replaceAndErase(
        I, integerToFloat(B, X, I.getType(), isa<SIToFPInst>(I)));
  bool Signed = isa<FPToSIInst>(I) || intrinsicOf(I) == Intrinsic::fptosi_sat;
  if (I.getType()->isIntegerTy(1))
    return replaceAndErase(
        I, B.CreateFCmp(Signed ? CmpInst::FCMP_OLE : CmpInst::FCMP_OGE, X,
                        ConstantFP::get(X->getType(), Signed ? -1 : 1)));
  X = B.CreateFPExt(X, B.getDoubleTy());
  Value *Result = doubleToInteger(B, X, I.getType());
  if (isa<CallInst>(I))
    Result = saturate(B, X, Result, Signed);
  replaceAndErase(I, Result);
}

void lowerConversions(Module &M, PassContext &Ctx) {
  for (Instruction *I : findInstructions(M, [&](Instruction &I) {
         return isUnsupportedConversion(I, Ctx.TheTarget.gpu());
       })) {
    if (!I->getType()->isVectorTy())
      lowerConversion(*I);
    else
      for (Instruction *Lane : scalarize(*I))
        lowerConversion(*Lane);
  }
}

} // namespace ptxforge

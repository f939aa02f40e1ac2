// No GPU computes in f128. Its operations become calls to the routines that
// compiler-rt and glibc name for them, so a link that brings such a runtime
// works, and in any other diagnose-undefined explains what is missing.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include <cmath>

using namespace llvm;

namespace ptxforge {

static bool isQuad(const Value *V) {
  return V->getType()->getScalarType()->isFP128Ty();
}

static bool computesInQuad(Instruction &I) {
  if (I.getNumOperands() == 0 || !(isQuad(&I) || isQuad(I.getOperand(0))))
    return false;
  if (auto *Call = dyn_cast<IntrinsicInst>(&I)) {
    // The backend does the first three on the bits.
    return !is_contained(
               {Intrinsic::fabs, Intrinsic::copysign, Intrinsic::is_fpclass},
               Call->getIntrinsicID()) &&
           isQuad(I.getOperand(0)) && !I.getType()->isStructTy() &&
           I.getType()->isVectorTy() ==
               I.getOperand(0)->getType()->isVectorTy() &&
           Call->doesNotAccessMemory() && !isa<VPIntrinsic>(Call);
  }
  return isa<BinaryOperator, FCmpInst>(I) ||
         (isa<CastInst>(I) && !isa<BitCastInst>(I));
}

/// The letters for a type in the name of a routine.
static std::string mode(Type *T) {
  if (T->isBFloatTy())
    return "bf";
  const char *Sizes = "hsdt"; // 16, 32, 64 and 128 bits.
  return {Sizes[std::min(Log2_32(T->getScalarSizeInBits()), 7U) - 4],
          T->isIntegerTy() ? 'i' : 'f'};
}

static Type *routineInteger(Type *T) {
  return T->getWithNewBitWidth(
      std::max<unsigned>(32, PowerOf2Ceil(T->getIntegerBitWidth())));
}

static Value *lowerCast(IRBuilderBase &B, unsigned Opcode, Value *X, Type *To) {
  bool Signed = Opcode == Instruction::SIToFP || Opcode == Instruction::FPToSI;
  if (X->getType()->isIntegerTy()) {
    X = B.CreateIntCast(X, routineInteger(X->getType()), Signed);
    return callRuntime(
        B, (Signed ? "__float" : "__floatun") + mode(X->getType()) + "tf", To,
        X);
  }
  if (To->isIntegerTy()) {
    Type *Wide = routineInteger(To);
    return B.CreateTrunc(
        callRuntime(B, (Signed ? "__fixtf" : "__fixunstf") + mode(Wide), Wide,
                    X),
        To);
  }
  return callRuntime(B,
                     (Opcode == Instruction::FPExt ? "__extend" : "__trunc") +
                         mode(X->getType()) + mode(To) + "2",
                     To, X);
}

/// Compares the bits. The optimizer makes comparisons out of tests of bits, in
/// programs that have no runtime and inside a runtime's own routines.
static Value *lowerCompare(IRBuilderBase &B, CmpInst::Predicate Predicate,
                           Value *X, Value *Y) {
  Value *Unordered = B.getFalse();
  auto Rank = [&](Value *V) {
    Value *Bits = B.CreateBitCast(V, B.getInt128Ty());
    Value *Size = B.CreateAnd(Bits, APInt::getSignedMaxValue(128));
    APInt Infinity = APFloat::getInf(APFloat::IEEEquad()).bitcastToAPInt();
    Unordered =
        B.CreateOr(B.CreateICmpUGT(Size, B.getInt(Infinity)), Unordered);
    Value *Negated = B.CreateNeg(Size);
    return B.CreateSelect(B.CreateIsNeg(Bits), Negated, Size);
  };
  X = Rank(X);
  Y = Rank(Y);
  // A predicate has a bit for each of the four outcomes.
  Value *Ordered = B.getFalse();
  for (auto [Outcome, Test] : {std::pair(CmpInst::FCMP_OEQ, CmpInst::ICMP_EQ),
                               {CmpInst::FCMP_OGT, CmpInst::ICMP_SGT},
                               {CmpInst::FCMP_OLT, CmpInst::ICMP_SLT}})
    if (Predicate & Outcome)
      Ordered = B.CreateOr(B.CreateICmp(Test, X, Y), Ordered);
  return B.CreateSelect(Unordered, B.getInt1(Predicate & CmpInst::FCMP_UNO),
                        Ordered);
}

static Value *lowerSaturating(IRBuilderBase &B, Value *X, Type *To,
                              bool Signed) {
  unsigned Width = To->getIntegerBitWidth();
  double Limit = std::ldexp(1.0, static_cast<int>(Width - Signed));
  Value *Result =
      lowerCast(B, Signed ? Instruction::FPToSI : Instruction::FPToUI, X, To);
  auto Clamp = [&](CmpInst::Predicate Predicate, double Bound, const APInt &N) {
    Result = B.CreateSelect(
        lowerCompare(B, Predicate, X, ConstantFP::get(X->getType(), Bound)),
        ConstantInt::get(To, N), Result);
  };
  APInt Max = APInt::getMaxValue(Width).lshr(Signed);
  Clamp(CmpInst::FCMP_OGE, Limit, Max);
  Clamp(CmpInst::FCMP_OLE, Signed ? -Limit : 0, ~Max);
  Clamp(CmpInst::FCMP_UNO, 0, APInt::getZero(Width));
  return Result;
}

static Value *lowerIntrinsic(IRBuilderBase &B, IntrinsicInst &Call) {
  SmallVector<Value *> Args(Call.args());
  auto Routine = [&](const Twine &Name) {
    return callRuntime(B, Name.str(), Call.getType(), Args);
  };
  switch (Intrinsic::ID ID = Call.getIntrinsicID()) {
  case Intrinsic::fptosi_sat:
  case Intrinsic::fptoui_sat:
    return lowerSaturating(B, Args[0], Call.getType(),
                           ID == Intrinsic::fptosi_sat);
  case Intrinsic::powi:
    return Routine("__powitf2");
  case Intrinsic::fmuladd:
    return Routine("fmaf128");
  case Intrinsic::minnum:
    return Routine("fminf128");
  case Intrinsic::maxnum:
    return Routine("fmaxf128");
  case Intrinsic::minimum:
    return Routine("fminimumf128");
  case Intrinsic::maximum:
    return Routine("fmaximumf128");
  case Intrinsic::minimumnum:
    return Routine("fminimum_numf128");
  case Intrinsic::maximumnum:
    return Routine("fmaximum_numf128");
  default:
    return Routine(Intrinsic::getBaseName(ID).drop_front(strlen("llvm.")) +
                   "f128");
  }
}

static Value *lowerQuad(Instruction &I) {
  IRBuilder<> B(&I);
  if (auto *Call = dyn_cast<IntrinsicInst>(&I))
    return lowerIntrinsic(B, *Call);
  if (isa<CastInst>(I))
    return lowerCast(B, I.getOpcode(), I.getOperand(0), I.getType());
  Value *X = I.getOperand(0), *Y = I.getOperand(1);
  if (auto *Compare = dyn_cast<FCmpInst>(&I))
    return lowerCompare(B, Compare->getPredicate(), X, Y);
  std::string Name = I.getOpcode() == Instruction::FRem
                         ? "fmodf128"
                         : "__" + std::string(I.getOpcodeName() + 1) + "tf3";
  return callRuntime(B, Name, I.getType(), {X, Y});
}

void lowerQuadFloats(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, computesInQuad)) {
    if (!isa<FixedVectorType>(I->getType()))
      replaceAndErase(*I, lowerQuad(*I));
    else
      for (Instruction *Lane : scalarize(*I))
        replaceAndErase(*Lane, lowerQuad(*Lane));
  }
}

} // namespace ptxforge

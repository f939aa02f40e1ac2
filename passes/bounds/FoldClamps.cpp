// Rust's `i.clamp(low, high)` is `i < low ? low : min(i, high)`. As a maximum
// and a minimum it takes half the instructions, and its range is plain to see.
//
// `total_cmp` flips the low bits of each negative side. The sign of either will
// do for both: where they differ, the low bits decide nothing.
//
// `checked_add_signed` compares a carry with a sign. From a small number it can
// only fail by going below zero.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// `x < 0 ? 0 : min(x, high)`, wherever the bound is known not to be negative.
static Value *foldFromZero(Value *X, MinMaxIntrinsic &Min, Value *High,
                           IRBuilder<> &B, FunctionAnalysisManager &FAM) {
  if (Min.isSigned() &&
      !FAM.getResult<LazyValueAnalysis>(*Min.getFunction())
           .getConstantRange(High, &*B.GetInsertPoint(), /*UndefAllowed=*/false)
           .isAllNonNegative())
    return nullptr;
  Value *Raised = B.CreateBinaryIntrinsic(Intrinsic::smax, X,
                                          Constant::getNullValue(X->getType()));
  // The choice hid whether the bound is poison.
  return B.CreateBinaryIntrinsic(Intrinsic::umin, Raised, B.CreateFreeze(High));
}

static Value *foldClamp(Instruction &I, FunctionAnalysisManager &FAM) {
  CmpPredicate Less;
  Value *X = nullptr, *Low = nullptr, *Other = nullptr;
  if (!match(&I, m_Select(m_ICmp(Less, m_Value(X), m_Value(Low)),
                          m_Deferred(Low), m_Value(Other))) ||
      !ICmpInst::isLT(Less))
    return nullptr;
  auto *Min = dyn_cast<MinMaxIntrinsic>(Other);
  if (!Min || !Min->isMin() || !is_contained(Min->args(), X))
    return nullptr;
  Value *High = Min->getArgOperand(Min->getLHS() == X);
  IRBuilder<> B(&I);
  // `clamp` has just asserted that its bounds are in order.
  if (Min->getPredicate() == CmpInst::Predicate(Less) &&
      isImpliedByDomCondition(CmpInst::getNonStrictPredicate(Less), Low, High,
                              &I, I.getDataLayout()) == true) {
    Intrinsic::ID Lesser = Min->getIntrinsicID();
    return B.CreateBinaryIntrinsic(
        Lesser,
        B.CreateBinaryIntrinsic(getInverseMinMaxIntrinsic(Lesser), X, Low),
        High);
  }
  return Less == CmpInst::ICMP_SLT && match(Low, m_Zero())
             ? foldFromZero(X, *Min, High, B, FAM)
             : nullptr;
}

static bool shareFlips(Instruction &I) {
  auto *Compare = dyn_cast<ICmpInst>(&I);
  if (Compare ? !Compare->isSigned() : intrinsicOf(I) != Intrinsic::scmp)
    return false;
  unsigned Width = I.getOperand(0)->getType()->getScalarSizeInBits();
  std::array<Value *, 2> Sides = {};
  for (auto [Index, Bits] : enumerate(Sides))
    if (!match(I.getOperand(Index),
               m_OneUse(m_c_Xor(
                   m_Value(Bits),
                   m_LShr(m_AShr(m_Deferred(Bits), m_SpecificInt(Width - 1)),
                          m_One())))))
      return false;
  IRBuilder<> B(&I);
  Value *Flips = B.CreateAnd(B.CreateAShr(Sides[1], Width - 1),
                             APInt::getSignedMaxValue(Width));
  for (auto [Index, Bits] : enumerate(Sides))
    I.setOperand(Index, B.CreateXor(Bits, Flips));
  return true;
}

static Value *foldSignedStep(Instruction &I) {
  CmpPredicate Wraps, HasSign;
  Value *Sum = nullptr, *From = nullptr, *Step = nullptr;
  const APInt *Bound = nullptr;
  bool IsNegative = false;
  if (!match(&I, m_c_Xor(m_ICmp(Wraps, m_Value(Sum), m_Value(From)),
                         m_ICmp(HasSign, m_Value(Step), m_APInt(Bound)))) ||
      (Wraps != CmpInst::ICMP_ULT && Wraps != CmpInst::ICMP_UGE) ||
      !isSignBitCheck(HasSign, *Bound, IsNegative) ||
      !match(Sum, m_c_Add(m_Specific(From), m_SExtOrSelf(m_Specific(Step)))) ||
      !isKnownNonNegative(From, I.getDataLayout()) ||
      computeOverflowForSignedAdd(cast<AddOperator>(Sum), I.getDataLayout()) !=
          OverflowResult::NeverOverflows)
    return nullptr;
  IRBuilder<> B(&I);
  return (Wraps == CmpInst::ICMP_ULT) == IsNegative ? B.CreateIsNeg(Sum)
                                                    : B.CreateIsNotNeg(Sum);
}

bool foldClamps(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Changed |= shareFlips(I);
    if (Value *Folded =
            isa<SelectInst>(I) ? foldClamp(I, FAM) : foldSignedStep(I)) {
      replaceAndErase(I, Folded);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge

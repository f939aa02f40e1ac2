// For a type that has no maximum instruction, LLVM's backend computes the
// distance of two unsigned numbers as abs(a - b) if it can tell that a >= b,
// which is wrong when the top bit of the difference is set. No version is known
// to be free of this.
//
// It finds no distance in two saturating differences, of which one is zero.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// The two numbers whose unsigned distance \p I is, if any.
static std::pair<Value *, Value *> matchDistance(Instruction &I) {
  Value *A = nullptr, *B = nullptr;
  CmpPredicate Test;
  auto Difference = m_Sub(m_Value(A), m_Value(B));
  if (match(&I, m_Sub(m_UMax(m_Value(A), m_Value(B)),
                      m_c_UMin(m_Deferred(A), m_Deferred(B)))))
    return {A, B};
  if (match(&I, m_Select(m_Value(), Difference,
                         m_Sub(m_Deferred(B), m_Deferred(A)))) &&
      match(I.getOperand(0), m_c_ICmp(Test, m_Specific(A), m_Specific(B))) &&
      is_contained({CmpInst::ICMP_UGT, CmpInst::ICMP_UGE},
                   CmpInst::Predicate(Test)))
    return {A, B};
  if (match(&I, m_Intrinsic<Intrinsic::abs>(
                    m_Sub(m_ZExt(m_Value(A)), m_ZExt(m_Value(B))))) &&
      A->getType() == B->getType())
    return {A, B};
  return {};
}

static bool mayBeOrdered(Instruction &I) {
  if (!I.getType()->isIntOrIntVectorTy() ||
      (!I.getType()->isVectorTy() && I.getType()->getIntegerBitWidth() <= 64))
    return false;
  auto [A, B] = matchDistance(I);
  // The backend may know each lane of a constant, and so of what is made of it.
  auto IsKnown = [&](Value *V) {
    return isa<Constant>(V) ||
           !computeKnownBits(V, I.getDataLayout()).isUnknown() ||
           (isa<Instruction>(V) && !isa<LoadInst>(V) &&
            any_of(cast<Instruction>(V)->operand_values(), IsaPred<Constant>));
  };
  return A && (IsKnown(A) || IsKnown(B));
}

void saturateDistances(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, mayBeOrdered)) {
    auto [First, Second] = matchDistance(*I);
    IRBuilder<> B(I);
    Value *Above = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, First, Second);
    Value *Below = B.CreateBinaryIntrinsic(Intrinsic::usub_sat, Second, First);
    replaceAndErase(*I, B.CreateZExt(B.CreateOr(Above, Below), I->getType()));
  }
}

} // namespace ptxforge

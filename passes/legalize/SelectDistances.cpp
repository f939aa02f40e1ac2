// The backend works out the distance of two bytes or halves as a maximum less a
// minimum, in 16 bits, which takes a GPU five or six instructions. `sad` takes
// one, and ptxas folds a following addition into it.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {
namespace {

struct ShortDistance {
  Value *From, *To;
  bool IsSigned;
};

} // namespace

static bool isShort(const Value *V) {
  return V->getType()->isIntegerTy(8) || V->getType()->isIntegerTy(16);
}

static std::optional<ShortDistance> asShortDistance(Instruction &I) {
  Value *A = nullptr, *B = nullptr;
  auto AbsoluteOf = [&](auto Left, auto Right) {
    return match(&I, m_Intrinsic<Intrinsic::abs>(m_Sub(Left, Right))) &&
           isShort(A) && isShort(B);
  };
  if (AbsoluteOf(m_ZExt(m_Value(A)), m_ZExt(m_Value(B))))
    return ShortDistance{A, B, false};
  if (AbsoluteOf(m_SExt(m_Value(A)), m_SExt(m_Value(B))))
    return ShortDistance{A, B, true};

  CmpPredicate Test;
  if (isShort(&I) &&
      match(&I, m_Select(m_Value(), m_Sub(m_Value(A), m_Value(B)),
                         m_Sub(m_Deferred(B), m_Deferred(A)))) &&
      match(I.getOperand(0), m_c_ICmp(Test, m_Specific(A), m_Specific(B))) &&
      (ICmpInst::isGT(Test) || ICmpInst::isGE(Test)))
    return ShortDistance{A, B, ICmpInst::isSigned(Test)};
  return std::nullopt;
}

void selectDistances(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(
           M, [](Instruction &I) { return asShortDistance(I).has_value(); })) {
    // An operand may have been replaced since.
    std::optional<ShortDistance> Found = asShortDistance(*I);
    if (!Found)
      continue;
    IRBuilder<> B(I);
    Value *From = B.CreateIntCast(Found->From, B.getInt32Ty(), Found->IsSigned);
    Value *To = B.CreateIntCast(Found->To, B.getInt32Ty(), Found->IsSigned);
    Value *Distance =
        B.CreateIntrinsic(Intrinsic::nvvm_sad_i, {From, To, B.getInt32(0)});
    replaceAndErase(*I, B.CreateZExtOrTrunc(Distance, I->getType()));
  }
}

} // namespace ptxforge

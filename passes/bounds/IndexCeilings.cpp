// An unsigned sum or product that wraps only gets smaller. So its ceiling is
// that of its operands' ceilings, worked out in full.

#include "passes/bounds/IndexCeilings.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// Whether \p V is arithmetic on the kernel's parameters.
static bool isShared(Value *V, unsigned Depth = 4) {
  if (isa<ConstantInt>(V) || findParamOrigin(*V))
    return true;
  return Depth && isa<BinaryOperator, CastInst, FreezeInst>(V) &&
         all_of(cast<User>(V)->operands(),
                [&](Value *Operand) { return isShared(Operand, Depth - 1); });
}

namespace {
struct CeilingSearch {
  ArrayRef<Comparison> Facts;
  function_ref<bool(Value *)> AtHand;
  SmallVectorImpl<Ceiling::Step> &Steps;

  bool take(Value *V, bool IsExcluded) {
    if (!V->getType()->isIntegerTy() ||
        V->getType()->getIntegerBitWidth() > 64 || !isShared(V) || !AtHand(V))
      return false;
    Steps.push_back(
        {IsExcluded ? Ceiling::Step::OneLess : Ceiling::Step::Same, V});
    return true;
  }

  bool isNonNegative(Value *V) const {
    return any_of(Facts, [&](const Comparison &Fact) {
      return Fact.Predicate == CmpInst::ICMP_SLT &&
             match(Fact.Left, m_AllOnes()) &&
             (Fact.Right == V ||
              match(Fact.Right, m_c_Or(m_Specific(V), m_Value())));
    });
  }

  bool find(Value *V, unsigned Depth) {
    if (take(V, /*IsExcluded=*/false))
      return true;
    for (auto [Predicate, Left, Right] : Facts)
      if (Left == V && Predicate != CmpInst::ICMP_NE &&
          (!CmpInst::isSigned(Predicate) || isNonNegative(V)) &&
          take(Right, !CmpInst::isTrueWhenEqual(Predicate)))
        return true;
    Value *Left = nullptr, *Right = nullptr;
    if (match(V, m_UMin(m_Value(Left), m_Value(Right))))
      return take(Right, false) || take(Left, false);
    if (match(V, m_URem(m_Value(), m_Value(Right))))
      return take(Right, /*IsExcluded=*/true);
    if (!Depth)
      return false;
    if (match(V, m_ZExt(m_Value(Left))))
      return find(Left, Depth - 1);
    bool Adds = match(V, m_AddLike(m_Value(Left), m_Value(Right)));
    // To add a negative constant is to wrap.
    if ((!Adds && !match(V, m_Mul(m_Value(Left), m_Value(Right)))) ||
        match(Right, m_Negative()))
      return false;
    // Like indices may have their operands in either order.
    if (isShared(Left) || (Adds && isa<MulOperator>(Right)))
      std::swap(Left, Right);
    if (!find(Left, Depth - 1) || !find(Right, Depth - 1))
      return false;
    Steps.push_back({Adds ? Ceiling::Step::Sum : Ceiling::Step::Product});
    return true;
  }
};
} // namespace

std::optional<Ceiling> Ceiling::of(Value *Index, ArrayRef<Comparison> Facts,
                                   function_ref<bool(Value *)> AtHand) {
  // So few steps hold at most three products, whose sum has 64 bits.
  constexpr unsigned MaxDepth = 7, MaxSteps = 13;
  Ceiling Found;
  if (!CeilingSearch{Facts, AtHand, Found.Steps}.find(Index, MaxDepth) ||
      Found.Steps.size() > MaxSteps)
    return std::nullopt;
  return Found;
}

SmallVector<Value *> Ceiling::values() const {
  SmallVector<Value *> All;
  for (const Step &S : Steps)
    if (S.Of)
      All.push_back(S.Of);
  return All;
}

Value *Ceiling::emitIsBelow(Value *Length, IRBuilderBase &B) const {
  SmallVector<Value *> Stack;
  SmallSetVector<Value *, 8> Small;
  for (auto [Kind, Of] : Steps) {
    if (Of) {
      Value *V = frozen(B, Of);
      if (Kind == Step::OneLess)
        V = B.CreateSub(V, ConstantInt::get(V->getType(), 1));
      Stack.push_back(B.CreateZExt(V, B.getInt64Ty()));
      Small.insert(Stack.back());
      continue;
    }
    Value *Right = Stack.pop_back_val(), *&Left = Stack.back();
    if (Kind == Step::Sum) {
      Left = B.CreateAdd(Left, Right);
      continue;
    }
    Small.insert_range(ArrayRef{Left, Right});
    auto Low = [&](Value *V) { return B.CreateAnd(V, UINT32_MAX); };
    Value *First = Low(Left);
    Left = B.CreateMul(First, Low(Right));
  }
  Value *AreSmall =
      B.CreateICmpULE(B.CreateOr(Small.getArrayRef()), B.getInt64(INT32_MAX));
  return B.CreateAnd(AreSmall, B.CreateICmpULT(Stack.back(), Length));
}

} // namespace ptxforge

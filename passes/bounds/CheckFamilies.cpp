#include "passes/bounds/CheckFamilies.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

Value *unextended(Value *Index) {
  return isa<ZExtInst, SExtInst>(Index) ? cast<User>(Index)->getOperand(0)
                                        : Index;
}

static void note(Family &F, int64_t Offset, bool IsInequality) {
  F.Low = std::min(F.Low, Offset);
  F.High = std::max(F.High, Offset);
  (IsInequality ? F.Unequal : F.Below).push_back(Offset);
}

static bool join(Family &To, Value *Index, Value *Length, bool IsInequality,
                 ScalarEvolution &SE) {
  Value *Own = unextended(To.Index), *New = unextended(Index);
  if (To.Length != Length || Own->getType() != New->getType() ||
      isa<SExtInst>(To.Index) != isa<SExtInst>(Index))
    return false;
  std::optional<APInt> Offset =
      SE.computeConstantDifference(SE.getSCEV(New), SE.getSCEV(Own));
  if (!Offset || !Offset->isSignedIntN(Offset->getBitWidth() / 2))
    return false;
  note(To, Offset->getSExtValue(), IsInequality);
  return true;
}

/// Whether `Number != Other` says that a length is above an index, and not that
/// the top of a stack is below its size.
static bool isIndexOf(Value *Number, Value *Other) {
  if (Value *Base = nullptr;
      match(Other, m_Add(m_Value(Base), m_ConstantInt())))
    Other = Base;
  return isa<ConstantInt>(Number) &&
         (match(Number, m_Zero()) || !isa<PHINode>(Other));
}

void addTerm(Families &All, Value *Term, bool Wanted, ScalarEvolution &SE) {
  std::optional<Comparison> Form = asLess(Term, Wanted);
  auto AddBelow = [&](Value *Index, Value *Length, bool MayBeNew) {
    bool IsInequality =
        Form->Predicate == CmpInst::ICMP_NE && !match(Index, m_Zero());
    for (Family &Known : All)
      if (join(Known, Index, Length, IsInequality, SE))
        return true;
    if (MayBeNew)
      note(All.emplace_back(Family{Index, Length}), 0, IsInequality);
    return MayBeNew;
  };
  if (Form && Form->Left->getType()->isIntegerTy(64)) {
    auto [Predicate, Left, Right] = *Form;
    if (Predicate == CmpInst::ICMP_ULT && AddBelow(Left, Right, true))
      return;
    // After `i < n`, LLVM writes `i + 1 < n` as `i + 1 != n`.
    if (Predicate == CmpInst::ICMP_NE &&
        (AddBelow(Left, Right, isIndexOf(Left, Right)) ||
         AddBelow(Right, Left, isIndexOf(Right, Left))))
      return;
  }
  All.push_back({Term, nullptr, Wanted});
}

/// \p F with a ceiling, if one is known wherever it fails.
static std::optional<Family> withCeiling(const Family &F,
                                         function_ref<bool(Value *)> AtHand,
                                         SmallVector<Comparison> Facts) {
  if (F.Low != F.High)
    return std::nullopt;
  Family Result = F;
  if (!F.Length) {
    // A check under a condition fails on that and on its own comparison.
    size_t Before = Facts.size();
    addFacts(F.Index, !F.Wanted, Facts);
    auto Own = make_filter_range(drop_begin(Facts, Before), [](auto &Fact) {
      return Fact.Predicate == CmpInst::ICMP_ULE &&
             Fact.Left->getType()->isIntegerTy(64) &&
             findParamOrigin(*Fact.Left);
    });
    if (Own.empty())
      return std::nullopt;
    Result = {Own.begin()->Right, Own.begin()->Left};
  }
  Result.Most = Ceiling::of(Result.Index, Facts, AtHand);
  return Result.Most ? std::optional(Result) : std::nullopt;
}

void shareCeilings(Families &All, BasicBlock &Head, const DominatorTree &DT,
                   function_ref<bool(Value *)> AtHand) {
  constexpr ptrdiff_t FewestSharing = 4, MostFamilies = 128;
  if (std::ssize(All) < FewestSharing || std::ssize(All) > MostFamilies)
    return;
  SmallVector<Comparison> Facts = factsAt(Head, DT);
  SmallVector<std::optional<Family>, 0> Capped(map_range(
      All, [&](const Family &F) { return withCeiling(F, AtHand, Facts); }));
  Families Merged;
  for (auto [F, Own] : zip(All, Capped)) {
    auto IsAlike = [&Own = Own](const std::optional<Family> &Other) {
      return Other && Other->Length == Own->Length && Other->Most == Own->Most;
    };
    if (!Own || count_if(Capped, IsAlike) < FewestSharing)
      Merged.push_back(F);
    else if (find_if(Capped, IsAlike) == &Own)
      Merged.push_back(*Own);
  }
  All = std::move(Merged);
}

void joinRows(Families &All, ScalarEvolution &SE) {
  constexpr size_t ShortestRow = 8;
  SmallMapVector<Value *, SmallVector<Family *>, 4> ByLength;
  for (Family &F : All)
    if (F.Length && F.Low == F.High && !F.Most)
      ByLength[F.Length].push_back(&F);
  SmallPtrSet<const Family *, 16> Joined;
  for (ArrayRef<Family *> Rest : make_second_range(ByLength)) {
    auto StepAfter = [&](size_t At) {
      return SE.getMinusSCEV(SE.getSCEV(Rest[At + 1]->Index),
                             SE.getSCEV(Rest[At]->Index));
    };
    while (Rest.size() >= ShortestRow) {
      size_t Count = 2;
      while (Count < Rest.size() && StepAfter(Count - 1) == StepAfter(0))
        ++Count;
      if (Count < ShortestRow) {
        Rest = Rest.drop_front(Count - 1);
        continue;
      }
      Rest[0]->Second = Rest[1]->Index;
      Rest[0]->Steps = Count - 1;
      Joined.insert_range(Rest.slice(1, Count - 1));
      Rest = Rest.drop_front(Count);
    }
  }
  All = Families(make_filter_range(
      All, [&](const Family &F) { return !Joined.contains(&F); }));
}

/// Whether its indices rise with their offsets, and so the last is the largest.
static bool cannotWrap(const Family &F, const DataLayout &DL) {
  KnownBits Known = computeKnownBits(unextended(F.Index), DL);
  return Known.isNonNegative() && Known.getMinValue().uge(-F.Low);
}

bool isExact(const Family &F, const DataLayout &DL) {
  if (F.Most || F.Second)
    return false;
  if (F.Low == F.High)
    return F.Unequal.empty();
  if (unextended(F.Index) != F.Index)
    return false;
  if (F.Unequal.empty() && cannotWrap(F, DL))
    return true;
  // One more than what is below the length is below it too, or equal to it.
  SmallDenseSet<int64_t> Offsets(from_range,
                                 concat<const int64_t>(F.Below, F.Unequal));
  return is_contained(F.Below, F.Low) && Offsets.size() == F.High - F.Low + 1;
}

/// Only the family's first index is used: a later one may be poison where an
/// earlier check fails.
Value *emitTest(const Family &F, bool InHalves, IRBuilderBase &B) {
  if (!F.Length)
    return F.Wanted ? F.Index : B.CreateNot(F.Index);
  if (F.Most)
    return F.Most->emitIsBelow(frozen(B, F.Length), B);
  if (F.Second) {
    // Such steps cannot get from one end to the other by wrapping.
    Value *Start = F.Index, *Step = B.CreateSub(frozen(B, F.Second), Start);
    Value *End = B.CreateAdd(Start, B.CreateMul(Step, B.getInt64(F.Steps)));
    Value *IsShort = B.CreateICmpULE(B.CreateAdd(Step, B.getInt64(1UL << 31)),
                                     B.getInt64(UINT32_MAX));
    return B.CreateAnd({IsShort, B.CreateIsNotNeg(B.CreateOr(Start, End)),
                        B.CreateICmpULT(Start, F.Length),
                        B.CreateICmpULT(End, F.Length)});
  }
  Value *First = unextended(F.Index), *Limit = F.Length;
  if (InHalves && First->getType()->isIntegerTy(32)) {
    Limit = B.CreateTrunc(Limit, First->getType());
    if (isa<SExtInst>(F.Index))
      Limit = B.CreateAnd(Limit, INT32_MAX);
    if (F.Low == F.High)
      return B.CreateICmpULT(First, Limit);
  }
  if (F.Low == F.High)
    return B.CreateICmpULT(F.Index, F.Length);
  auto *T = cast<IntegerType>(First->getType());
  if (T != Limit->getType())
    Limit = B.CreateTrunc(
        B.CreateBinaryIntrinsic(
            Intrinsic::umin, Limit,
            B.getInt64(T->getBitMask() >> isa<SExtInst>(F.Index))),
        T);
  auto Plus = [&](int64_t C) {
    return C ? B.CreateAdd(First, ConstantInt::getSigned(T, C)) : First;
  };
  if (cannotWrap(F, B.GetInsertBlock()->getDataLayout()))
    return B.CreateICmpULT(Plus(F.High), Limit);
  return B.CreateICmpULT(Plus(F.Low), B.CreateBinaryIntrinsic(
                                          Intrinsic::usub_sat, Limit,
                                          ConstantInt::get(T, F.High - F.Low)));
}

} // namespace ptxforge

// Safe Rust fills an array before it uses it as a stack, and that may take
// longer than the search that the stack is for. But a stack is read only below
// its top, and its top rises only over what is pushed. Where the indices show
// that, the fill is dropped.
//
// The proof goes backwards from each load. It asks that all bytes below some
// distance from an index have been stored. A store at that index lowers the
// distance; a phi hands the question to its values; a constant answers it with
// the part of the fill that must stay. An index is taken to have a sign.

#include "passes/Passes.h"
#include "passes/memory/LocalAccesses.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/IR/PatternMatch.h"
#include <bitset>

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {
namespace {

constexpr int64_t MaxItemBytes = 128, MaxStep = 16;

/// The bytes from Begin to End, counted from item number Index.
struct ItemAccess {
  Instruction *I;
  Value *Index;
  int64_t Begin, End;
  bool Writes;
};

class StackProof {
public:
  explicit StackProof(const DominatorTree &DT) : DT(DT) {}

  /// How many bytes of \p Local may be read as they were at first.
  std::optional<int64_t> findExposed(const IndexedLocal &Local);
  /// Whether all that the proof rests on comes after \p Fill.
  bool follows(Instruction &Fill) const;

private:
  bool add(Use &Pointer, AllocaInst &Slot);
  bool requireBelow(Value *Index, int64_t Top, Instruction &At,
                    unsigned Depth = 8);
  size_t withinItem(int64_t Byte) const { return mod(Byte, ItemBytes); }

  const DominatorTree &DT;
  SmallVector<ItemAccess> Accesses;
  int64_t ItemBytes = 0, Exposed = 0;
  /// The bytes of an item that anything reads.
  std::bitset<MaxItemBytes> Read;
  /// The distances that are asked of phis, and those not yet handed on.
  SmallMapVector<PHINode *, int64_t, 8> Asked;
  SmallVector<PHINode *> Pending;
};

} // namespace

static bool writesThrough(const Use &Pointer) {
  return isa<StoreInst>(Pointer.getUser()) ||
         (isa<MemIntrinsic>(Pointer.getUser()) && Pointer.getOperandNo() == 0);
}

/// Takes a small constant out of \p Sum, and returns it.
static int64_t takeStep(Value *&Sum) {
  const APInt *Step = nullptr;
  Value *Rest = nullptr;
  if (!match(Sum, m_AddLike(m_Value(Rest), m_APInt(Step))) ||
      Step->abs().ugt(MaxStep))
    return 0;
  Sum = Rest;
  return Step->getSExtValue();
}

bool StackProof::add(Use &Pointer, AllocaInst &Slot) {
  auto *I = cast<Instruction>(Pointer.getUser());
  const DataLayout &DL = I->getDataLayout();
  SmallMapVector<Value *, APInt, 4> Scales;
  APInt Fixed(64, 0);
  Value *Base = Pointer->stripPointerCasts();
  for (; isa<GEPOperator>(Base);
       Base = cast<User>(Base)->getOperand(0)->stripPointerCasts())
    if (!cast<GEPOperator>(Base)->collectOffset(DL, 64, Scales, Fixed))
      return false;
  auto *Copy = dyn_cast<MemIntrinsic>(I);
  std::optional<APInt> Length =
      Copy ? Copy->getLengthInBytes()
           : APInt(64, DL.getTypeStoreSize(getLoadStoreType(I)));
  if (Base != &Slot || Scales.size() != 1 || !Length ||
      Length->ugt(MaxItemBytes) || !Fixed.isSignedIntN(16))
    return false;
  auto [Index, Scale] = Scales.front();
  if (Scale.isZero() || Scale.ugt(MaxItemBytes) ||
      (ItemBytes && Scale != ItemBytes))
    return false;
  ItemBytes = Scale.getSExtValue();
  int64_t Steps = takeStep(Index);
  if (isa<ZExtInst, SExtInst>(Index)) {
    Index = cast<User>(Index)->getOperand(0);
    Steps += takeStep(Index);
  }
  int64_t Begin = Fixed.getSExtValue() + (Steps * ItemBytes);
  Accesses.push_back({I, Index, Begin, Begin + int64_t(Length->getZExtValue()),
                      writesThrough(Pointer)});
  // A narrow index could be in bounds by wrapping.
  return Index->getType()->getIntegerBitWidth() >= 32;
}

bool StackProof::requireBelow(Value *Index, int64_t Top, Instruction &At,
                              unsigned Depth) {
  if (auto *Fixed = dyn_cast<ConstantInt>(Index)) {
    if (!Fixed->getValue().isSignedIntN(16))
      return false;
    Exposed = std::max(Exposed, (Fixed->getSExtValue() * ItemBytes) + Top);
    return true;
  }
  SmallVector<ItemAccess> Earlier(
      make_filter_range(Accesses, [&](const ItemAccess &A) {
        return A.Index == Index && DT.dominates(A.I, &At);
      }));
  while (!Read[withinItem(Top - 1)] || any_of(Earlier, [&](auto &A) {
    return A.Writes && A.Begin < Top && Top <= A.End;
  }))
    --Top;
  if (auto *Phi = dyn_cast<PHINode>(Index)) {
    if (auto [Known, IsNew] = Asked.try_emplace(Phi, Top);
        IsNew || Known->second < Top) {
      Known->second = Top;
      Pending.push_back(Phi);
    }
    return true;
  }
  if (Depth == 0)
    return false;
  Value *Rest = Index, *Other = nullptr;
  if (match(Index, m_Select(m_Value(), m_Value(Rest), m_Value(Other))))
    return requireBelow(Rest, Top, At, Depth - 1) &&
           requireBelow(Other, Top, At, Depth - 1);
  if (match(Index, m_c_Add(m_Value(Rest), m_ZExt(m_Value(Other)))) &&
      Other->getType()->isIntegerTy(1))
    return requireBelow(Rest, Top + ItemBytes, At, Depth - 1);
  Rest = Index;
  int64_t Step = takeStep(Rest);
  // An index must not fall so far that it wraps. One that is used is small.
  return Step != 0 &&
         (Step > 0 || Index->getType()->isIntegerTy(64) ||
          any_of(Accesses,
                 [&](const ItemAccess &A) {
                   return A.Index == Rest && DT.dominates(A.I, &At);
                 })) &&
         requireBelow(Rest, Top + (Step * ItemBytes), At, Depth - 1);
}

std::optional<int64_t> StackProof::findExposed(const IndexedLocal &Local) {
  constexpr size_t MaxAccesses = 128, MaxQuestions = 256;
  for (const LocalAccess &A : Local.Accesses) {
    if (!A.IsFixed &&
        (Accesses.size() == MaxAccesses || !add(*A.Pointer, *Local.Slot)))
      return std::nullopt;
    if (A.IsFixed && !writesThrough(*A.Pointer))
      Exposed = std::max(Exposed, int64_t(A.End));
  }
  auto Loads = make_filter_range(Accesses, [](auto &A) { return !A.Writes; });
  for (const ItemAccess &A : Loads)
    for (int64_t Byte : seq(A.Begin, A.End))
      Read.set(withinItem(Byte));
  if (Read.none() || !all_of(Loads, [&](const ItemAccess &A) {
        return requireBelow(A.Index, A.End, *A.I);
      }))
    return std::nullopt;
  // If an index can rise without a store, the questions never end.
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    PHINode *Phi = Pending[Next];
    if (Next == MaxQuestions || !all_of(Phi->incoming_values(), [&](Use &U) {
          return requireBelow(U, Asked[Phi], *placeOf(U));
        }))
      return std::nullopt;
  }
  return Exposed;
}

bool StackProof::follows(Instruction &Fill) const {
  return all_of(Accesses, [&](auto &A) { return DT.dominates(&Fill, A.I); }) &&
         all_of(Asked.keys(), [&](PHINode *Phi) {
           return DT.properlyDominates(Fill.getParent(), Phi->getParent());
         });
}

bool trimFills(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<std::pair<Instruction *, int64_t>> Trimmed;
  for (const IndexedLocal &Local : findIndexedLocals(F, FAM)) {
    StackProof Proof(FAM.getResult<DominatorTreeAnalysis>(F));
    std::optional<int64_t> Exposed = Proof.findExposed(Local);
    for (const LocalAccess &A : Local.Accesses) {
      auto *Fill = cast<Instruction>(A.Pointer->getUser());
      if (Exposed && A.IsFixed && writesThrough(*A.Pointer) &&
          *Exposed < int64_t(isa<StoreInst>(Fill) ? A.Begin + 1 : A.End) &&
          Proof.follows(*Fill))
        Trimmed.emplace_back(Fill, *Exposed - int64_t(A.Begin));
    }
  }
  for (auto [Fill, Bytes] : Trimmed) {
    if (Bytes <= 0) {
      Fill->eraseFromParent();
      continue;
    }
    cast<MemIntrinsic>(Fill)->setLength(Bytes);
  }
  return !Trimmed.empty();
}

} // namespace ptxforge

// unroll-loops may load indices some iterations early, past a check that is
// about to fail. That is safe only where the memory is known to be there,
// whatever the loop goes on to do. This tags the loads of which the program
// says so:
//
// - one whose own index has just passed a bounds check;
// - one through a pointer that steps up to the end of its array;
// - one at an index that counts up to the distance between two pointers;
// - one at an index that counts up to the length of a kernel's slice, or of a
//   range of one, as in a `zip`.
//
// Of a raw pointer nothing is known: its data may end at a sentinel.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/PointerUses.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static void tagAsArrayRead(User *U) {
  if (auto *Load = dyn_cast<LoadInst>(U))
    Load->setMetadata(ArrayReadTag, MDNode::get(U->getContext(), {}));
}

static void tagCheckedReads(const Check &C) {
  if (!C.passed()->getSinglePredecessor())
    return;
  for (Value *Term : C.Terms) {
    std::optional<Comparison> Form = asLess(Term, C.PassesOn);
    if (!Form || Form->Predicate != CmpInst::ICMP_ULT ||
        isa<Constant>(Form->Left))
      continue;
    for (Instruction &I : *C.passed())
      if (auto *Element = dyn_cast<GetElementPtrInst>(&I);
          Element && Element->isInBounds() &&
          is_contained(Element->indices(), Form->Left))
        for (Use *U : finalUses(I, Through::Offsets))
          tagAsArrayRead(U->getUser());
  }
}

/// \p Next is the pointer, before or after its step, that a branch compares
/// with \p End. `inbounds` says that the array reaches from its start to there.
static void tagIteratedReads(Value *Next, Value *End) {
  auto *Cursor = dyn_cast<PHINode>(Next->stripInBoundsConstantOffsets());
  auto *Array = dyn_cast<GetElementPtrInst>(End);
  if (!Cursor || Cursor->getNumIncomingValues() != 2 || !Array ||
      !Array->isInBounds())
    return;
  // The end of a range may be counted from the start of the whole array.
  auto StartsArray = [&](Value *First) {
    auto *Range = dyn_cast<GetElementPtrInst>(First);
    return First == Array->getPointerOperand() ||
           (Range && Range->isInBounds() &&
            Range->getPointerOperand() == Array->getPointerOperand());
  };
  for (unsigned Entry : {0, 1})
    if (StartsArray(Cursor->getIncomingValue(Entry)) &&
        Cursor->getIncomingValue(!Entry)->stripInBoundsConstantOffsets() ==
            Cursor)
      for_each(Cursor->users(), tagAsArrayRead);
}

/// \p Next is the index after its step, which a branch compares with \p Count.
/// This is how `fold` goes over a slice.
static void tagCountedReads(Value *Next, Value *Count) {
  Value *Start = nullptr, *Counter = nullptr;
  uint64_t Size = 0;
  if (!match(Next, m_NUWAdd(m_Value(Counter), m_One())) ||
      !match(Count, m_Exact(m_UDiv(m_NUWSub(m_PtrToInt(m_Value()),
                                            m_PtrToInt(m_Value(Start))),
                                   m_ConstantInt(Size)))))
    return;
  auto *Index = dyn_cast<PHINode>(Counter);
  if (!Index || !all_of(Index->incoming_values(), [&](Value *V) {
        return V == Next || match(V, m_Zero());
      }))
    return;
  for (User *U : Index->users())
    if (auto *Element = dyn_cast<GetElementPtrInst>(U);
        Element && Element->isInBounds() && Element->getNumIndices() == 1 &&
        Element->getPointerOperand() == Start &&
        Element->getDataLayout().getTypeAllocSize(
            Element->getSourceElementType()) == Size)
      for (Use *Read : finalUses(*Element, Through::Offsets))
        tagAsArrayRead(Read->getUser());
}

/// Whether \p Count is at most the length of the slice at \p Start, which may
/// be a range of another.
static bool isLengthOf(Value *Start, Value *Count, unsigned Depth = 3) {
  auto Anywhere = [](Instruction &) { return true; };
  Value *First = nullptr, *Second = nullptr;
  if (match(Count, m_UMin(m_Value(First), m_Value(Second))))
    return Depth && (isLengthOf(Start, First, Depth - 1) ||
                     isLengthOf(Start, Second, Depth - 1));
  auto *Range = dyn_cast<GetElementPtrInst>(Start);
  if (!Range)
    return isSlice(*Start, *Count, Anywhere);
  // `x[a..b]` compares b with the length, and `x[a..][..n]` n with what is
  // left.
  Value *Offset = Range->getOperand(Range->getNumOperands() - 1);
  bool HasEnd = match(Count, m_Sub(m_Value(First), m_Specific(Offset)));
  Value *End = HasEnd ? First : Count;
  return !isa<Constant>(End) && any_of(End->users(), [&](User *Compare) {
    if (!isa<ICmpInst>(Compare))
      return false;
    Value *Length = Compare->getOperand(Compare->getOperand(0) == End);
    return (HasEnd ||
            match(Length, m_Sub(m_Value(Length), m_Specific(Offset)))) &&
           isSlice(*Range->getPointerOperand(), *Length, Anywhere);
  });
}

/// \p Compare ends a loop whose index goes up from zero.
static void tagZippedReads(ICmpInst &Compare) {
  for (unsigned Side : {0, 1}) {
    Value *Counter = nullptr;
    if (!match(Compare.getOperand(Side), m_Add(m_Value(Counter), m_One())))
      Counter = Compare.getOperand(Side);
    auto *Index = dyn_cast<PHINode>(Counter);
    if (!Index || !all_of(Index->incoming_values(), [&](Value *V) {
          return match(
              V, m_CombineOr(m_Zero(), m_Add(m_Specific(Index), m_One())));
        }))
      continue;
    for (User *U : Index->users())
      if (auto *Element = dyn_cast<GetElementPtrInst>(U);
          Element && Element->isInBounds() && Element->getNumIndices() == 1 &&
          isLengthOf(Element->getPointerOperand(), Compare.getOperand(!Side)))
        for (Use *Read : finalUses(*Element, Through::Offsets))
          tagAsArrayRead(Read->getUser());
  }
}

bool markArrayReads(Function &F, AnalysisManager<Function> &) {
  for (BasicBlock &BB : F) {
    Value *Left = nullptr, *Right = nullptr;
    BasicBlock *Then = nullptr, *Else = nullptr;
    CmpPredicate Predicate;
    if (std::optional<Check> C = findCheck(BB)) {
      tagCheckedReads(*C);
    } else if (match(BB.getTerminator(),
                     m_Br(m_ICmp(Predicate, m_Value(Left), m_Value(Right)),
                          Then, Else))) {
      if (isKernel(F))
        tagZippedReads(*cast<ICmpInst>(BB.getTerminator()->getOperand(0)));
      if (!ICmpInst::isEquality(Predicate))
        continue;
      tagIteratedReads(Left, Right);
      tagIteratedReads(Right, Left);
      tagCountedReads(Left, Right);
    }
  }
  // No analysis reads the tag.
  return false;
}

} // namespace ptxforge

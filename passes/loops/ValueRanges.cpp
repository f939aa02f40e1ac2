// Interval arithmetic at compile time. Scalar evolution bounds only what steps
// evenly, and LazyValueInfo gives up at a cycle. Here a value that goes round a
// loop starts with the range that it enters with, and is given the next larger
// of a few ranges until it stays within one. The tests on the way are what keep
// it there.

#include "passes/loops/ValueRanges.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/RangesAt.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

ConstantRange unsignedWords() {
  return ConstantRange::getFull(32).zeroExtend(64);
}

ConstantRange signedWords() {
  return ConstantRange::getFull(32).signExtend(64);
}

ConstantRange smallWords() { return ConstantRange::getFull(31).zeroExtend(64); }

TestedValues::TestedValues(Function &F) {
  for (BasicBlock &BB : F)
    if (auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
        Branch && Branch->isConditional() && !BB.getUniqueSuccessor())
      for (unsigned Way : {0, 1})
        if (!succ_empty(Branch->getSuccessor(Way)))
          note(Branch->getCondition(), Way == 0, BB,
               *Branch->getSuccessor(Way));
}

void TestedValues::note(Value *Condition, bool Holds, const BasicBlock &From,
                        const BasicBlock &To, unsigned Depth) {
  // Each use of a value goes through all its facts.
  constexpr size_t MaxFacts = 16;
  Value *First = nullptr, *Second = nullptr;
  if (Depth &&
      (Holds
           ? match(Condition, m_LogicalAnd(m_Value(First), m_Value(Second)))
           : match(Condition, m_LogicalOr(m_Value(First), m_Value(Second))))) {
    note(First, Holds, From, To, Depth - 1);
    return note(Second, Holds, From, To, Depth - 1);
  }
  std::optional<Comparison> Form = asLess(Condition, Holds);
  if (!Form || !Form->Left->getType()->isIntegerTy(64))
    return;
  auto Add = [&](Value *V, CmpInst::Predicate Is, Value *Other) {
    if (!isa<Constant>(V) && Facts[V].size() < MaxFacts)
      Facts[V].push_back({&From, &To, Is, Other});
  };
  Add(Form->Left, Form->Predicate, Form->Right);
  Add(Form->Right, CmpInst::getSwappedPredicate(Form->Predicate), Form->Left);
}

ArrayRef<TestedValues::Fact> TestedValues::about(Value *V) const {
  auto Found = Facts.find(V);
  return Found == Facts.end() ? ArrayRef<Fact>() : ArrayRef(Found->second);
}

ValueRanges::ValueRanges(Loop &L, ArrayRef<Value *> Small,
                         const TestedValues &Tested, LoopInfo &Loops,
                         const DominatorTree &DT, ScalarEvolution &SE)
    : Tested(Tested), DT(DT), SE(SE) {
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  for (BasicBlock *BB : Order) {
    Places[BB] = Blocks.size();
    Blocks.push_back(BB);
  }
  for (Value *V : Small)
    Known.insert_or_assign(V, smallWords());

  constexpr unsigned MaxSweeps = 12;
  for (unsigned Sweeps = 1; sweep(/*Widens=*/true); ++Sweeps) {
    if (Sweeps == MaxSweeps) {
      Known.clear();
      return;
    }
  }
  // What follows from true ranges is true, and may be tighter.
  sweep(/*Widens=*/false);
}

ConstantRange ValueRanges::anywhere(Value *V) {
  auto Found = Known.find(V);
  return Found == Known.end() ? SE.getUnsignedRange(SE.getSCEV(V))
                              : Found->second;
}

ConstantRange ValueRanges::at(Value *V, const BasicBlock *BB,
                              const BasicBlock *Next) {
  ConstantRange Range = anywhere(V);
  for (const TestedValues::Fact &F : Tested.about(V))
    if ((F.From == BB && F.To == Next) ||
        DT.dominates(BasicBlockEdge(F.From, F.To), BB))
      Range = Range.intersectWith(
          ConstantRange::makeAllowedICmpRegion(F.Is, anywhere(F.Other)));
  return Range;
}

static ConstantRange upTo(const ConstantRange &Most) {
  return ConstantRange::makeAllowedICmpRegion(CmpInst::ICMP_ULE, Most);
}

/// The number that \p V is a part of, as in `size - size / 2`.
static Value *wholeOf(Value *V, Value *&Taken) {
  Value *Whole = nullptr;
  return match(V, m_Sub(m_Value(Whole),
                        m_CombineAnd(m_Value(Taken),
                                     m_LShr(m_Deferred(Whole), m_Value()))))
             ? Whole
             : nullptr;
}

/// If \p Base gains only what a size loses, as in `core`'s binary search, what
/// the two start with.
static std::optional<std::pair<Value *, Value *>> startOfSearch(PHINode &Base) {
  if (Base.getNumIncomingValues() != 2)
    return std::nullopt;
  for (unsigned Back : {0, 1}) {
    Value *Half = nullptr, *Taken = nullptr;
    if (!match(Base.getIncomingValue(Back),
               m_c_Select(m_c_Add(m_Specific(&Base), m_Value(Half)),
                          m_Specific(&Base))))
      continue;
    Value *Size = nullptr;
    auto *Phi = match(Half, m_LShr(m_Value(Size), m_Value()))
                    ? dyn_cast<PHINode>(Size)
                    : nullptr;
    if (Phi && Phi->getParent() == Base.getParent() &&
        wholeOf(Phi->getIncomingValueForBlock(Base.getIncomingBlock(Back)),
                Taken) == Phi &&
        Taken == Half)
      return {{Base.getIncomingValue(!Back),
               Phi->getIncomingValueForBlock(Base.getIncomingBlock(!Back))}};
  }
  return std::nullopt;
}

ConstantRange ValueRanges::resultOf(Instruction &I) {
  auto Operand = [&](unsigned Index) {
    return at(I.getOperand(Index), I.getParent());
  };
  if (auto *Phi = dyn_cast<PHINode>(&I)) {
    if (auto Start = startOfSearch(*Phi))
      return anywhere(Start->first).add(upTo(anywhere(Start->second)));
    ConstantRange All = ConstantRange::getEmpty(64);
    for (auto [V, From] : zip(Phi->incoming_values(), Phi->blocks()))
      if (!Places.contains(From) || Places[From] < Reached)
        All = All.unionWith(at(V, From, Phi->getParent()));
    return All;
  }
  if (Value *Taken = nullptr; wholeOf(&I, Taken))
    return upTo(Operand(0));
  return rangeOfArithmetic(I, Operand).value_or(ConstantRange::getFull(64));
}

/// A range that holds both. It starts where \p Old does if it can, since many a
/// loop takes one from what cannot be zero. It first ends at a number that the
/// value must not equal, such as the size of a stack.
static ConstantRange widened(const ConstantRange &Old, const ConstantRange &New,
                             ArrayRef<TestedValues::Fact> Facts) {
  ConstantRange Both = Old.unionWith(New);
  for (const TestedValues::Fact &F : Facts)
    if (const APInt *End = nullptr;
        F.Is == CmpInst::ICMP_NE && match(F.Other, m_APInt(End)) &&
        End->isIntN(31) && End->uge(Both.getUnsignedMax()))
      return {Both.getUnsignedMin() == Old.getUnsignedMin()
                  ? Old.getUnsignedMin()
                  : APInt::getZero(64),
              *End + 1};
  for (const ConstantRange &Step :
       {ConstantRange::getNonEmpty(Old.getUnsignedMin(),
                                   smallWords().getUpper())
            .intersectWith(smallWords()),
        smallWords(), unsignedWords(), signedWords()})
    if (Step.contains(Both))
      return Step;
  return ConstantRange::getFull(64);
}

/// Works all ranges out once. Returns whether another sweep might differ.
bool ValueRanges::sweep(bool Widens) {
  bool Unsettled = Reached == 0;
  for (auto [Place, BB] : enumerate(Blocks)) {
    bool IsHeader = any_of(predecessors(BB), [&, At = Place](BasicBlock *From) {
      return Places.contains(From) && Places[From] >= At;
    });
    for (Instruction &I : *BB) {
      if (!I.getType()->isIntegerTy(64))
        continue;
      ConstantRange Range =
          resultOf(I).intersectWith(SE.getUnsignedRange(SE.getSCEV(&I)));
      auto Old = Known.find(&I);
      if (Widens && IsHeader && isa<PHINode>(I) && Old != Known.end()) {
        if (Old->second.contains(Range))
          continue;
        Range = widened(Old->second, Range, Tested.about(&I));
        Unsettled = true;
      }
      Known.insert_or_assign(&I, Range);
    }
    Reached = std::max<unsigned>(Reached, Place + 1);
  }
  return Unsettled;
}

} // namespace ptxforge

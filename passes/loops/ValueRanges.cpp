// Interval arithmetic at compile time. Scalar evolution bounds only what steps
// evenly, and LazyValueInfo gives up at a cycle. Here a value that goes round a
// loop starts with the range that it enters with, and is given the next larger
// of a few ranges until it stays within one. What keeps it there is the tests
// on the way, or that it grows only so much in each of so many rounds.

#include "passes/loops/ValueRanges.h"
#include "passes/utils/Checks.h"
#include "passes/utils/RangesAt.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// After so many sweeps, what still grows may be anything. After twice as many,
/// all may.
static constexpr unsigned PatientSweeps = 12;

ConstantRange unsignedWords() {
  return ConstantRange::getFull(32).zeroExtend(64);
}

ConstantRange signedWords() {
  return ConstantRange::getFull(32).signExtend(64);
}

ConstantRange smallWords() { return ConstantRange::getFull(31).zeroExtend(64); }

static unsigned bitsOf(const Value *V) {
  return V->getType()->getIntegerBitWidth();
}

/// The 64-bit integers of \p F, and the words that they are made of or tested
/// against.
static SmallSetVector<Value *, 32> findFollowed(Function &F,
                                                const TestedValues &Tested) {
  SmallSetVector<Value *, 32> All;
  for (Instruction &I : instructions(F))
    if (I.getType()->isIntegerTy(64))
      All.insert(&I);
  auto AddWord = [&](Value *V) {
    if (isa<Instruction>(V) && V->getType()->isIntegerTy(32))
      All.insert(V);
  };
  for (size_t Next = 0; Next < All.size(); ++Next) {
    auto &I = *cast<Instruction>(All[Next]);
    for_each(I.operand_values(), AddWord);
    for (const TestedValues::Fact &Found : Tested.about(&I))
      AddWord(Found.Other);
  }
  return All;
}

ValueRanges::ValueRanges(Function &F, ArrayRef<Value *> Small,
                         FunctionAnalysisManager &FAM)
    : Loops(FAM.getResult<LoopAnalysis>(F)),
      Counts(FAM.getResult<ScalarEvolutionAnalysis>(F)),
      Tested(F, FAM.getResult<DominatorTreeAnalysis>(F)),
      Given(from_range, Small) {
  for (Value *V : Small)
    Known.insert_or_assign(V, smallWords());
  auto Followed = findFollowed(F, Tested);
  // Each nest of loops is settled by itself, and so is each other block.
  MapVector<const BasicBlock *, SmallVector<Instruction *>> Regions;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    Places.try_emplace(BB, Places.size());
    const Loop *L = Loops.getLoopFor(BB);
    auto &Region = Regions[L ? L->getOutermostLoop()->getHeader() : BB];
    for (Instruction &I : *BB)
      if (Followed.contains(&I) && !Given.contains(&I) && !isFallback(L))
        Region.push_back(&I);
  }
  for (auto &[First, Region] : Regions) {
    if (Loops.isLoopHeader(First))
      settle(Region);
    else
      for_each(Region, [&](Instruction *I) { update(*I); });
  }
}

void ValueRanges::update(Instruction &I) {
  if (isa<FreezeInst>(I) && bitsOf(&I) == 64 && !isIdleFreeze(I) &&
      unsignedWords().contains(at(I.getOperand(0), I.getParent())))
    WordFreezes.insert(&I);
  auto *Phi = dyn_cast<PHINode>(&I);
  Known.insert_or_assign(&I, Phi ? resultOfPhi(*Phi)
                                 : resultAt(I, {I.getParent()}, MaxDepth));
}

bool ValueRanges::leadsBack(const BasicBlock *From,
                            const BasicBlock *To) const {
  return Places.lookup(From) >= Places.lookup(To);
}

void ValueRanges::settle(ArrayRef<Instruction *> Nest) {
  auto Sweep = [&](function_ref<void(PHINode &)> GoRound) {
    for (Instruction *I : Nest) {
      if (isa<PHINode>(I) &&
          any_of(cast<PHINode>(I)->blocks(), [&](BasicBlock *From) {
            return leadsBack(From, I->getParent());
          }))
        GoRound(*cast<PHINode>(I));
      else
        update(*I);
    }
  };
  auto Forget = [&] {
    for (Instruction *I : Nest)
      WordFreezes.erase(I);
  };
  Sweep([&](PHINode &Phi) {
    Known.insert_or_assign(&Phi, resultOfPhi(Phi, /*OnEntry=*/true));
  });
  for (unsigned Sweeps = 0; Sweeps < 2 * PatientSweeps; ++Sweeps) {
    bool Grew = false;
    Forget();
    Sweep([&](PHINode &Phi) { Grew |= widen(Phi, Sweeps < PatientSweeps); });
    // What follows from true ranges is true, and may be tighter.
    if (!Grew)
      return Sweep([&](PHINode &Phi) {
        Known.insert_or_assign(&Phi,
                               resultOfPhi(Phi).intersectWith(anywhere(&Phi)));
      });
  }
  Forget();
  for (Instruction *I : Nest)
    Known.erase(I);
}

ConstantRange ValueRanges::anywhere(Value *V) const {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return Number->getValue();
  if (isa<UndefValue>(V))
    return APInt::getZero(bitsOf(V));
  auto Found = Known.find(V);
  return Found == Known.end() ? ConstantRange::getFull(bitsOf(V))
                              : Found->second;
}

ConstantRange ValueRanges::at(Value *V, Place Where, unsigned Depth) {
  ConstantRange Range = anywhere(V);
  // It may have been worked out before the tests of what it is made of.
  if (auto *I = dyn_cast<Instruction>(V);
      I && Depth && Range.getActiveBits() >= 32 &&
      (I->getParent() != Where.Block || Where.Next))
    Range = Range.intersectWith(resultAt(*I, Where, Depth - 1));
  for (const TestedValues::Fact &F : Tested.about(V)) {
    if (!Tested.holds(F, Where.Block, Where.Next))
      continue;
    ConstantRange Other =
        Depth == MaxDepth ? at(F.Other, Where, Depth - 1) : anywhere(F.Other);
    Range =
        Range.zextOrTrunc(Other.getBitWidth())
            .intersectWith(ConstantRange::makeAllowedICmpRegion(F.Is, Other),
                           F.Is == CmpInst::ICMP_NE ? ConstantRange::Unsigned
                                                    : ConstantRange::Smallest)
            .zextOrTrunc(bitsOf(V));
  }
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

bool ValueRanges::isAtMost(Value *Less, Value *More, Place Where) const {
  match(Less, m_ZExt(m_Value(Less)));
  return any_of(Tested.about(Less), [&](const TestedValues::Fact &F) {
    return (F.Is == CmpInst::ICMP_ULT || F.Is == CmpInst::ICMP_ULE) &&
           match(More, m_ZExtOrSelf(m_Specific(F.Other))) &&
           Tested.holds(F, Where.Block, Where.Next);
  });
}

bool ValueRanges::isIdleFreeze(const Instruction &I) const {
  return isa<FreezeInst>(I) &&
         (Given.contains(I.getOperand(0)) ||
          isGuaranteedNotToBeUndefOrPoison(I.getOperand(0)));
}

/// The range of \p I, from those that its operands have at \p Where.
ConstantRange ValueRanges::resultAt(Instruction &I, Place Where,
                                    unsigned Depth) {
  auto Operand = [&](unsigned Index) {
    return at(I.getOperand(Index), Where, Depth);
  };
  if (isa<ZExtInst, SExtInst, TruncInst>(I))
    return Operand(0).castOp(cast<CastInst>(I).getOpcode(), bitsOf(&I));
  if (Value *Taken = nullptr;
      wholeOf(&I, Taken) || (I.getOpcode() == Instruction::Sub &&
                             isAtMost(I.getOperand(1), I.getOperand(0), Where)))
    return Operand(0).usub_sat(Operand(1));
  if (std::optional<ConstantRange> Range = rangeOfArithmetic(I, Operand))
    return *Range;
  if (match(&I, m_Intrinsic<Intrinsic::abs>()))
    return Operand(0).abs();
  if (WordFreezes.contains(&I))
    return unsignedWords();
  if (isIdleFreeze(I))
    return Operand(0);
  if (MDNode *Limits = I.getMetadata(LLVMContext::MD_range))
    return getConstantRangeFromMetadata(*Limits);
  auto *Call = dyn_cast<CallBase>(&I);
  return (Call ? Call->getRange() : std::nullopt)
      .value_or(ConstantRange::getFull(bitsOf(&I)));
}

ConstantRange ValueRanges::resultOfPhi(PHINode &Phi, bool OnEntry) {
  if (auto Start = startOfSearch(Phi)) {
    // The size may be poison, and the base never move.
    ConstantRange Base = at(Start->first, Phi.getParent());
    return Base.unionWith(Base.add(upTo(at(Start->second, Phi.getParent()))));
  }
  ConstantRange All = ConstantRange::getEmpty(bitsOf(&Phi));
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks()))
    if (Places.contains(From) && !(OnEntry && leadsBack(From, Phi.getParent())))
      All = All.unionWith(at(V, From, Phi.getParent()));
  return All;
}

/// By how much \p V exceeds \p Counter, of which it is made in the same round.
ConstantRange ValueRanges::growth(Value *V, PHINode &Counter, unsigned Depth) {
  if (V == &Counter)
    return APInt::getZero(bitsOf(V));
  auto *I = dyn_cast<Instruction>(V);
  ConstantRange Unknown = ConstantRange::getFull(bitsOf(V));
  if (!I || !Depth ||
      Loops.getLoopFor(I->getParent()) != Loops.getLoopFor(Counter.getParent()))
    return Unknown;
  auto Of = [&](Value *Part) { return growth(Part, Counter, Depth - 1); };
  if (Value *X = nullptr, *Y = nullptr;
      match(I, m_AddLike(m_Value(X), m_Value(Y)))) {
    if (ConstantRange First = Of(X); !First.isFullSet())
      return First.add(at(Y, I->getParent()));
    return Of(Y).add(at(X, I->getParent()));
  }
  if (!isa<SelectInst, PHINode>(I) || I->getNumOperands() > 4 ||
      (isa<PHINode>(I) && Loops.isLoopHeader(I->getParent())))
    return Unknown;
  ConstantRange All = ConstantRange::getEmpty(bitsOf(V));
  for (Value *Way : drop_begin(I->operands(), isa<SelectInst>(I)))
    if (!All.isFullSet())
      All = All.unionWith(Of(Way));
  return All;
}

ConstantRange ValueRanges::boundOfCounter(PHINode &Counter) {
  constexpr unsigned MaxSteps = 5;
  ConstantRange Unknown = ConstantRange::getFull(bitsOf(&Counter));
  const Loop *L = Loops.getLoopFor(Counter.getParent());
  BasicBlock *Entry = nullptr, *Latch = nullptr;
  if (!L || L->getHeader() != Counter.getParent() ||
      !L->getIncomingAndBackEdge(Entry, Latch))
    return Unknown;
  ConstantRange Step =
      growth(Counter.getIncomingValueForBlock(Latch), Counter, MaxSteps);
  if (Step.isFullSet())
    return Unknown;
  auto OnEntry = [&](Value *V) { return at(V, Entry, L->getHeader()); };
  std::optional<uint64_t> Rounds = Counts.mostRounds(*L, OnEntry);
  if (!Rounds || !isUIntN(bitsOf(&Counter), *Rounds))
    return Unknown;
  ConstantRange Total = Step.unionWith(APInt::getZero(bitsOf(&Counter)))
                            .multiply(upTo(APInt(bitsOf(&Counter), *Rounds)));
  return OnEntry(Counter.getIncomingValueForBlock(Entry)).add(Total);
}

/// A range that holds both. It starts where \p Old does if it can, since many a
/// loop takes one from what cannot be zero. It first ends at a number that the
/// value must not equal, such as the size of a stack.
static ConstantRange widened(const ConstantRange &Old, const ConstantRange &New,
                             ArrayRef<TestedValues::Fact> Facts) {
  unsigned Bits = Old.getBitWidth();
  ConstantRange Both = Old.unionWith(New);
  APInt Least = Both.getUnsignedMin() == Old.getUnsignedMin()
                    ? Old.getUnsignedMin()
                    : APInt(Bits, !Both.getUnsignedMin().isZero());
  for (const TestedValues::Fact &F : Facts)
    if (const APInt *End = nullptr;
        F.Is == CmpInst::ICMP_NE && match(F.Other, m_APInt(End)) &&
        End->isIntN(31) && End->zextOrTrunc(Bits).uge(Both.getUnsignedMax()))
      return {Least, End->zextOrTrunc(Bits) + 1};
  for (uint64_t Most : {uint64_t(INT32_MAX), uint64_t(UINT32_MAX)})
    if (Both.getUnsignedMax().ule(Most))
      return ConstantRange::getNonEmpty(Least, APInt(Bits, Most) + 1);
  return Bits == 64 && signedWords().contains(Both)
             ? signedWords()
             : ConstantRange::getFull(Bits);
}

/// Returns whether the range has grown.
bool ValueRanges::widen(PHINode &Phi, bool IsPatient) {
  ConstantRange Old = anywhere(&Phi), Range = resultOfPhi(Phi);
  if (Old.contains(Range))
    return false;
  ConstantRange Bound = boundOfCounter(Phi);
  if (Old.contains(Bound))
    return false;
  Range = widened(Old, Range, Tested.about(&Phi));
  if (Range.contains(Bound))
    Range = Old.unionWith(Bound);
  Known.insert_or_assign(
      &Phi, IsPatient ? Range : ConstantRange::getFull(bitsOf(&Phi)));
  return true;
}

} // namespace ptxforge

// Interval arithmetic at compile time. Scalar evolution bounds only what steps
// evenly, and LazyValueInfo gives up at a cycle. Here a value that goes round a
// loop starts with the range that it enters with, and is given the next larger
// of a few ranges until it stays within one. What keeps it there is the tests
// on the way, or that it grows only so much in each of so many rounds.

#include "passes/loops/ValueRanges.h"
#include "passes/loops/MostRounds.h"
#include "passes/utils/RangesAt.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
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

static bool isFollowed(const Value *V) {
  return V->getType()->isIntegerTy(32) || V->getType()->isIntegerTy(64);
}

ValueRanges::ValueRanges(Function &F, ArrayRef<Value *> Small,
                         FunctionAnalysisManager &FAM)
    : Loops(FAM.getResult<LoopAnalysis>(F)),
      SE(FAM.getResult<ScalarEvolutionAnalysis>(F)),
      Tested(F, FAM.getResult<DominatorTreeAnalysis>(F)),
      Given(from_range, Small) {
  ReversePostOrderTraversal<Function *> Order(&F);
  for (auto [Number, BB] : enumerate(Order))
    Places[BB] = Number;
  for (Value *V : Small)
    Known.insert_or_assign(V, smallWords());

  auto Sweep = [&](function_ref<void(PHINode &)> GoRound) {
    Unsettled = false;
    for (auto [Number, BB] : enumerate(Order)) {
      bool IsHeader =
          any_of(predecessors(BB), [&, Own = Number](BasicBlock *From) {
            return Places.contains(From) && Places[From] >= Own;
          });
      for (Instruction &I : *BB) {
        if (!isFollowed(&I) || Given.contains(&I))
          continue;
        if (IsHeader && isa<PHINode>(I))
          GoRound(cast<PHINode>(I));
        else
          Known.insert_or_assign(&I, resultOf(I));
      }
      Reached = std::max<unsigned>(Reached, Number + 1);
    }
  };
  Sweep([&](PHINode &Phi) {
    Known.insert_or_assign(&Phi, resultOf(Phi));
    Unsettled = true;
  });
  if (!Unsettled)
    return;
  for (unsigned Sweeps = 0; Unsettled; ++Sweeps) {
    if (Sweeps == 2 * PatientSweeps) {
      Known.clear();
      WordFreezes.clear();
      return;
    }
    Sweep([&](PHINode &Phi) { widen(Phi, Sweeps < PatientSweeps); });
  }
  // What follows from true ranges is true, and may be tighter.
  Settled = true;
  Sweep([&](PHINode &Phi) {
    Known.insert_or_assign(&Phi, resultOf(Phi).intersectWith(anywhere(&Phi)));
  });
}

ConstantRange ValueRanges::anywhere(Value *V) const {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return Number->getValue();
  // What is left undefined may as well be zero.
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
        Depth ? at(F.Other, Where, Depth - 1) : anywhere(F.Other);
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
  if (isa<FreezeInst>(I) && Given.contains(I.getOperand(0)))
    return smallWords();
  if (isa<FreezeInst>(I) && WordFreezes.contains(&I))
    return unsignedWords();
  if (MDNode *Limits = I.getMetadata(LLVMContext::MD_range))
    return getConstantRangeFromMetadata(*Limits);
  auto *Call = dyn_cast<CallBase>(&I);
  return (Call ? Call->getRange() : std::nullopt)
      .value_or(ConstantRange::getFull(bitsOf(&I)));
}

ConstantRange ValueRanges::resultOfPhi(PHINode &Phi) {
  if (auto Start = startOfSearch(Phi))
    return at(Start->first, Phi.getParent())
        .add(upTo(at(Start->second, Phi.getParent())));
  ConstantRange All = ConstantRange::getEmpty(bitsOf(&Phi));
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks()))
    if (Places.contains(From) && Places[From] < Reached)
      All = All.unionWith(at(V, From, Phi.getParent()));
  return All;
}

ConstantRange ValueRanges::resultOf(Instruction &I) {
  if (isa<FreezeInst>(I) && bitsOf(&I) == 64) {
    if (unsignedWords().contains(at(I.getOperand(0), I.getParent())))
      WordFreezes.insert(&I);
    else if (!Settled)
      WordFreezes.erase(&I);
  }
  auto *Phi = dyn_cast<PHINode>(&I);
  return Phi ? resultOfPhi(*Phi) : resultAt(I, {I.getParent()}, /*Depth=*/2);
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
  std::optional<uint64_t> Rounds = mostRounds(*L, SE, OnEntry);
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

void ValueRanges::widen(PHINode &Phi, bool IsPatient) {
  ConstantRange Old = anywhere(&Phi), Range = resultOf(Phi);
  if (Old.contains(Range))
    return;
  ConstantRange Bound = boundOfCounter(Phi);
  if (Old.contains(Bound))
    return;
  Range = widened(Old, Range, Tested.about(&Phi));
  if (Range.contains(Bound))
    Range = Old.unionWith(Bound);
  Known.insert_or_assign(
      &Phi, IsPatient ? Range : ConstantRange::getFull(bitsOf(&Phi)));
  Unsettled = true;
}

} // namespace ptxforge

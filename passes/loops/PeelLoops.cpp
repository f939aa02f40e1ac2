// Some loops matter only in their first iteration, or in their last.
//
// Some iterators keep a flag or a count that the first `next` uses up. Where
// split-first-steps cannot tell that `next` from the rest, the whole first
// iteration goes in front of the loop.
//
// `nth` and `advance_by` of most iterators call `next` in a loop and drop the
// items. It starts at the last iteration that it is sure to reach.
//
// A short `chain` of arrays is in another state in each iteration. With all of
// them in front of it, nothing is left of the loop, or of that state.

#include "passes/Passes.h"
#include "passes/loops/DryRun.h"
#include "passes/loops/ExitBounds.h"
#include "passes/loops/Unrolling.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopPeel.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// The constant that \p Phi advances by, if it does.
static std::optional<APInt> stepOf(PHINode &Phi, const Loop &L) {
  Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
  if (const APInt *Step = nullptr;
      Phi.getType()->isIntegerTy() &&
      match(Next, m_Add(m_Specific(&Phi), m_APInt(Step))))
    return *Step;
  if (!Phi.getType()->isPointerTy())
    return std::nullopt;
  const DataLayout &DL = Phi.getDataLayout();
  APInt Step(DL.getIndexTypeSizeInBits(Phi.getType()), 0);
  if (Next->stripAndAccumulateConstantOffsets(
          DL, Step, /*AllowNonInbounds=*/true) != &Phi)
    return std::nullopt;
  return Step;
}

static bool onlyAdvances(const Loop &L, FunctionAnalysisManager &FAM) {
  auto HasEffect = [](Instruction &I) {
    return isConvergent(I) ||
           (I.mayHaveSideEffects() && !isAssumeLikeIntrinsic(&I));
  };
  return L.isInnermost() && L.getLoopLatch() &&
         all_of(L.getHeader()->phis(),
                [&](PHINode &Phi) { return stepOf(Phi, L).has_value(); }) &&
         none_of(L.blocks(),
                 [&](BasicBlock *BB) { return any_of(*BB, HasEffect); }) &&
         !findExitBounds(L, FAM).empty();
}

static void startAtLast(Loop &L, FunctionAnalysisManager &FAM) {
  Function &F = *L.getHeader()->getParent();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  BasicBlock *Entry = L.getLoopPreheader();
  IRBuilder<> B(Entry->getTerminator());
  SmallVector<ExitBound, 2> Bounds = findExitBounds(L, FAM);
  const SCEV *Exact = SE.getBackedgeTakenCount(&L);
  bool IsExact = !isa<SCEVCouldNotCompute>(Exact) &&
                 all_of(Bounds, [](const ExitBound &E) { return E.Count; });
  Value *Rounds = B.getInt64(UINT64_MAX);
  if (IsExact)
    Rounds = SCEVExpander(SE, "last")
                 .expandCodeFor(Exact, nullptr, B.GetInsertPoint());
  else
    for (const ExitBound &Bound : Bounds)
      Rounds = B.CreateBinaryIntrinsic(Intrinsic::umin, Rounds,
                                       emitPasses(Bound, SE, B));
  SmallVector<std::pair<PHINode *, Value *>> Last;
  for (PHINode &Phi : L.getHeader()->phis()) {
    ConstantInt *Step = B.getInt(stepOf(Phi, L).value());
    Value *Start = Phi.getIncomingValueForBlock(Entry);
    Value *Distance =
        B.CreateMul(B.CreateZExtOrTrunc(Rounds, Step->getType()), Step);
    Last.emplace_back(&Phi, Phi.getType()->isPointerTy()
                                ? B.CreatePtrAdd(Start, Distance)
                                : B.CreateAdd(Start, Distance));
  }
  SE.forgetTopmostLoop(&L);
  for (auto [Phi, V] : Last)
    Phi->setIncomingValueForBlock(Entry, V);
  if (IsExact)
    breakLoopBackedge(&L, FAM.getResult<DominatorTreeAnalysis>(F), SE,
                      FAM.getResult<LoopAnalysis>(F), nullptr);
  else
    L.setLoopAlreadyUnrolled();
}

static bool isCheapToCopy(Loop &L, unsigned MaxSize) {
  return measure(L).Size <= MaxSize && !holdsConvergent(L) && L.isSafeToClone();
}

/// Whether an iteration sets \p Phi to one invariant, or leaves it alone, as
/// one does that has got beyond the first part of a `chain`.
static bool isSetOrKept(PHINode &Phi, const Loop &L) {
  constexpr size_t MaxValues = 8;
  SmallSetVector<Value *, 4> Values;
  Values.insert(Phi.getIncomingValueForBlock(L.getLoopLatch()));
  unsigned Invariants = 0;
  for (size_t Next = 0; Next < Values.size(); ++Next) {
    auto *Merge = dyn_cast<PHINode>(Values[Next]);
    if (L.isLoopInvariant(Values[Next]))
      ++Invariants;
    else if (Merge && Merge->getParent() != L.getHeader() && Next < MaxValues)
      Values.insert_range(Merge->incoming_values());
    else if (Merge != &Phi)
      return false;
  }
  return Invariants == 1 && Values.contains(&Phi);
}

/// Whether an exit of \p L depends on a number that is fixed after the first
/// iteration, or a part of a `chain` does.
static bool startsUnevenly(Loop &L, const LoopInfo &Loops) {
  constexpr unsigned MaxSize = 200;
  BasicBlock *Latch = L.getLoopLatch();
  if (!Latch || !mayUnroll(L) || !isCheapToCopy(L, MaxSize))
    return false;
  SmallSetVector<Value *, 16> Affected;
  for (PHINode &Phi : L.getHeader()->phis()) {
    if (!Phi.getType()->isIntegerTy())
      continue;
    if (L.isLoopInvariant(Phi.getIncomingValueForBlock(Latch)))
      Affected.insert(&Phi);
    else if (isSetOrKept(Phi, L) && isSetInFirstTrip(Phi, L, Loops))
      return true;
  }
  for (size_t Next = 0; Next < Affected.size(); ++Next) {
    for (User *U : Affected[Next]->users()) {
      auto *I = cast<Instruction>(U);
      if (!L.contains(I) || I->mayReadOrWriteMemory())
        continue;
      if (I->isTerminator() && (L.isLoopExiting(I->getParent()) ||
                                any_of(successors(I), [&](BasicBlock *Arm) {
                                  return L.isLoopExiting(Arm);
                                })))
        return true;
      Affected.insert(I);
    }
  }
  return false;
}

/// The trips of \p L, if they are few, and scalar evolution cannot count them.
/// The loop that `flat_map` has for an empty part may be within it, or the two
/// with which a reversed `zip` evens out its sides.
static std::optional<DryRun> fewTrips(Loop &L, FunctionAnalysisManager &FAM) {
  constexpr unsigned MaxTrips = 33, MaxBody = 150, MaxSize = 600;
  Function &F = *L.getHeader()->getParent();
  if (F.hasOptSize() || hasUnrollTransformation(&L) != TM_Unspecified ||
      L.getNumBlocks() == 1 ||
      !all_of(L, [](Loop *Inner) { return mayUnroll(*Inner); }) ||
      !isCheapToCopy(L, MaxBody))
    return std::nullopt;
  std::optional<DryRun> Run =
      runDry(L, FAM.getResult<LoopAnalysis>(F), MaxTrips);
  if (!Run || Run->Size > MaxSize)
    return std::nullopt;
  if (L.getSubLoops().size() > 1)
    return Run->InnerTrips == 1 ? Run : std::nullopt;
  unsigned Counted =
      FAM.getResult<ScalarEvolutionAnalysis>(F).getSmallConstantMaxTripCount(
          &L);
  return Counted && Counted <= Run->Trips + 1 ? std::nullopt : Run;
}

static void peel(Loop &L, unsigned Count, FunctionAnalysisManager &FAM) {
  Function &F = *L.getHeader()->getParent();
  if (ValueToValueMapTy Copies; giveSimpleForm(L, FAM) && canPeel(&L))
    peelLoop(&L, Count, /*PeelLast=*/false, &FAM.getResult<LoopAnalysis>(F),
             &FAM.getResult<ScalarEvolutionAnalysis>(F),
             FAM.getResult<DominatorTreeAnalysis>(F),
             &FAM.getResult<AssumptionAnalysis>(F), /*PreserveLCSSA=*/true,
             Copies);
}

bool peelLoops(Function &F, FunctionAnalysisManager &FAM) {
  // Each takes time in the size of the function.
  constexpr unsigned MaxPeeled = 32;
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto All = Loops.getLoopsInPreorder();
  unsigned Peeled = 0;
  for (Loop *L : reverse(All)) {
    if (onlyAdvances(*L, FAM)) {
      if (giveSimpleForm(*L, FAM) && onlyAdvances(*L, FAM))
        startAtLast(*L, FAM);
    } else if (std::optional<DryRun> Run = fewTrips(*L, FAM)) {
      if (L->getSubLoops().size() == 1)
        peel(**L->begin(), Run->InnerTrips, FAM);
      peel(*L, Run->Trips, FAM);
    } else if (startsUnevenly(*L, Loops)) {
      peel(*L, 1, FAM);
    } else {
      continue;
    }
    if (++Peeled == MaxPeeled)
      break;
  }
  return Peeled != 0;
}

} // namespace ptxforge

// Some loops matter only in their first iteration, or in their last.
//
// `skip` and `step_by` keep a flag or a count that the first `next` uses up.
// With that iteration in front of it, the loop steps evenly.
//
// `nth` and `advance_by` of most iterators call `next` in a loop and drop the
// items. It starts at the last iteration that it is sure to reach.

#include "passes/Passes.h"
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

/// Whether an exit of \p L depends on a number that is fixed after the first
/// iteration.
static bool startsUnevenly(const Loop &L) {
  constexpr unsigned MaxSize = 200;
  BasicBlock *Latch = L.getLoopLatch();
  if (!Latch || hasUnrollTransformation(&L) != TM_Unspecified)
    return false;
  SmallSetVector<Value *, 16> Affected;
  for (PHINode &Phi : L.getHeader()->phis())
    if (Phi.getType()->isIntegerTy() &&
        L.isLoopInvariant(Phi.getIncomingValueForBlock(Latch)))
      Affected.insert(&Phi);
  if (Affected.empty() || measure(L).Size > MaxSize || holdsConvergent(L) ||
      !L.isSafeToClone())
    return false;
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

bool peelLoops(Function &F, FunctionAnalysisManager &FAM) {
  // Each takes time in the size of the function.
  constexpr unsigned MaxPeeled = 32;
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto All = Loops.getLoopsInPreorder();
  unsigned Peeled = 0;
  for (Loop *L : reverse(All)) {
    if (Peeled == MaxPeeled)
      break;
    bool Advances = onlyAdvances(*L, FAM);
    if (!Advances && !(L->isInnermost() && startsUnevenly(*L)))
      continue;
    ++Peeled;
    if (!giveSimpleForm(*L, FAM))
      continue;
    if (ValueToValueMapTy Copies; !Advances && canPeel(L))
      peelLoop(L, 1, /*PeelLast=*/false, &Loops,
               &FAM.getResult<ScalarEvolutionAnalysis>(F),
               FAM.getResult<DominatorTreeAnalysis>(F),
               &FAM.getResult<AssumptionAnalysis>(F), /*PreserveLCSSA=*/true,
               Copies);
    else if (onlyAdvances(*L, FAM))
      startAtLast(*L, FAM);
  }
  return Peeled != 0;
}

} // namespace ptxforge

// A bounds check in a loop costs a few instructions, but far worse, it keeps
// the loop from being unrolled and its loads from overlapping. So the whole
// range of each index is tested once, before the loop. If the test passes, a
// copy without those checks runs. Otherwise the original does, and panics in
// the same iteration, after the same stores, as it always did.
//
// The copy may also rely on what the test shows: that a u32 index does not
// wrap, that the count fits in 32 bits, and that a sum does not overlap its
// operands.
//
// A loop with a barrier or a warp operation is versioned only on a test that is
// the same for the whole block, or on a vote, so that all threads run the same
// copy.

#include "passes/Passes.h"
#include "passes/bounds/Accumulators.h"
#include "passes/bounds/BlockVote.h"
#include "passes/bounds/CoveredChecks.h"
#include "passes/bounds/LoopRanges.h"
#include "passes/bounds/WideCounts.h"
#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/FallbackLoop.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Scev.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {

/// In a loop larger than this, the checks are not where the time goes.
static constexpr size_t MaxInstructions = 2000;

static bool holdsCheck(const Loop &L) {
  return any_of(L.blocks(), [](BasicBlock *BB) {
    std::optional<Check> C = findCheck(*BB);
    return C && !isa<Constant>(C->Branch->getCondition());
  });
}

static bool isWorthCopying(const Loop &L, const DominatorTree &DT) {
  return countInstructions(L) <= MaxInstructions && L.isSafeToClone() &&
         !isFallback(&L) && (holdsCheck(L) || storesToFixedPlace(L, DT));
}

/// The checks of an outer loop may be nothing beside the work of the inner
/// ones.
static bool savesMuch(const Loop &L, ArrayRef<Covered> All,
                      const LoopInfo &Loops) {
  constexpr uint64_t CostOfCheck = 3, Share = 100;
  uint64_t Saved = 0, Work = 0;
  for (const Covered &C : All) {
    const BasicBlock &BB = *C.Block;
    if (Loops.getLoopFor(&BB)->isInnermost())
      return true;
    Saved += CostOfCheck * weightOf(BB, Loops);
  }
  for (BasicBlock *BB : L.blocks())
    Work += weightOf(*BB, Loops) * BB->size();
  return Saved * Share >= Work;
}

static void version(const LoopContext &Ctx, LoopInfo &Loops, AAResults &AA) {
  auto [All, Votes] = coverChecks(Ctx);
  auto Sums = testAccumulations(Ctx, AA);
  if (Sums.empty() && !savesMuch(Ctx.L, All, Loops))
    return;
  SmallVector<WideCount> Counts;
  if (!Ctx.Uniform)
    Counts = findWideCounts(Ctx);

  IRBuilder<> B(Ctx.L.getLoopPreheader()->getTerminator());
  SmallVector<Value *> Tests(
      map_range(All, [](const Covered &C) { return C.By.Test; }));
  for (const Accumulation &A : Sums)
    Tests.push_back(A.Test);
  for (WideCount &C : Counts) {
    C.Rounds = B.CreateFreeze(C.Rounds);
    Tests.push_back(B.CreateICmpULE(C.Rounds, B.getInt64(UINT32_MAX)));
  }
  Value *Passes = B.CreateAnd(Tests);
  addFallback(Ctx.L, Votes ? emitVote(Passes, B) : Passes, Loops, Ctx.DT);

  Ctx.Expander.disableCanonicalMode();
  usePlainIndices(Ctx, All);
  removeChecks(All);
  for_each(Counts, countIn32Bits);
  for (const Accumulation &A : Sums)
    markApart(A, Ctx.L);
}

bool versionLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto Candidates = Loops.getLoopsInPreorder();
  if (none_of(Candidates, [&](Loop *L) { return isWorthCopying(*L, DT); }))
    return false;
  bool IsStale = hideDivisions(F, Loops, DT);
  // Outermost first: one test may cover a whole nest.
  for (Loop *L : Candidates) {
    if (!isWorthCopying(*L, DT))
      continue;
    IsStale |= simplifyLoop(L, &DT, &Loops, &SE, nullptr, nullptr, false);
    IsStale |= formLCSSARecursively(*L, DT, &Loops, &SE);
    if (!L->isLoopSimplifyForm())
      continue;
    if (std::exchange(IsStale, true)) {
      SE.forgetAllLoops();
      SE.forgetBlockAndLoopDispositions();
    }
    SCEVExpander Expander(SE, "range");
    version({*L, SE, DT, Expander, holdsConvergent(*L)}, Loops,
            FAM.getResult<AAManager>(F));
  }
  return true;
}

} // namespace ptxforge

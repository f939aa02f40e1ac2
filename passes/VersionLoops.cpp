// A bounds check in a loop costs a few instructions, but far worse, it keeps
// the loop from being unrolled and its loads from overlapping. So the whole
// range of each index is tested once, before the loop. If the test passes, a
// copy without those checks runs. Otherwise the original does, and panics in
// the same iteration, after the same stores, as it always did.
//
// A loop with a barrier or a warp operation is versioned only on a test that is
// the same for the whole block, so that all threads run the same copy.

#include "passes/Checks.h"
#include "passes/Divergence.h"
#include "passes/IRUtils.h"
#include "passes/LoopRanges.h"
#include "passes/Passes.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {

/// In a loop larger than this, the checks are not where the time goes.
static constexpr size_t MaxInstructions = 2000;

namespace {
/// One term of a check, and the test that covers it.
struct Covered {
  BranchInst *Branch;
  Value *Term, *Guard;
};
} // namespace

static bool holdsConvergent(const Loop &L) {
  return any_of(L.blocks(), [](BasicBlock *BB) {
    return any_of(*BB, [](Instruction &I) {
      return isa<CallBase>(I) && cast<CallBase>(I).isConvergent();
    });
  });
}

static bool mayDifferInBlock(const Value &V) {
  if (const auto *Arg = dyn_cast<Argument>(&V))
    return !isKernel(*Arg->getParent()) || Arg->hasByValAttr();
  const auto &I = cast<Instruction>(V);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getCalledFunction()->isTargetIntrinsic()
               ? !readsBlockWideRegister(V)
               : !Call->doesNotAccessMemory();
  return isa<CallBase, AllocaInst>(I) || I.mayReadFromMemory();
}

static SmallVector<Covered> coverChecks(const LoopContext &Ctx) {
  SmallVector<Covered> All;
  for (BasicBlock *BB : Ctx.L.blocks())
    if (std::optional<Check> C = findCheck(*BB);
        C && Ctx.L.contains(C->passed()) &&
        !isa<Constant>(C->Branch->getCondition()))
      for (Value *Term : C->Terms)
        if (Value *Guard = emitGuard(Ctx, *Term, C->PassesOn, *BB))
          All.push_back({C->Branch, Term, Guard});
  if (!All.empty() && holdsConvergent(Ctx.L)) {
    DenseSet<const Value *> Divergent =
        findDivergent(*Ctx.L.getHeader()->getParent(), mayDifferInBlock);
    erase_if(All,
             [&](const Covered &C) { return Divergent.contains(C.Guard); });
  }
  return All;
}

/// Makes \p L run only if \p Guard holds, and a copy of it otherwise.
static void addFallback(Loop &L, Value *Guard, LoopInfo &Loops,
                        DominatorTree &DT) {
  BasicBlock *Test = L.getLoopPreheader();
  BasicBlock *Preheader = SplitBlock(Test, Test->getTerminator(), &DT, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  Loop *Fallback = cloneLoopWithPreheader(Preheader, Test, &L, Copies,
                                          ".checked", &Loops, &DT, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);

  // In LCSSA form, only the exits' phis use the loop's values.
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Index : seq(Phi.getNumIncomingValues())) {
        Value *V = Phi.getIncomingValue(Index), *Copy = Copies.lookup(V);
        if (L.contains(Phi.getIncomingBlock(Index)))
          Phi.addIncoming(
              Copy ? Copy : V,
              cast<BasicBlock>(Copies[Phi.getIncomingBlock(Index)]));
      }

  IRBuilder<> B(Test->getTerminator());
  replaceAndErase(
      *Test->getTerminator(),
      B.CreateCondBr(Guard, Preheader, Fallback->getLoopPreheader(),
                     MDBuilder(B.getContext()).createLikelyBranchWeights()));
  DT.recalculate(*Test->getParent());
  for (Loop *Part : Fallback->getLoopsInPreorder()) {
    addStringMetadataToLoop(Part, FallbackLoopTag.data(), 1);
    Part->setLoopAlreadyUnrolled();
  }
}

static void removeChecks(ArrayRef<Covered> All) {
  for (BranchInst *Branch : SmallSetVector<BranchInst *, 8>(
           from_range,
           map_range(All, [](const Covered &C) { return C.Branch; }))) {
    std::optional<Check> Old = findCheck(*Branch->getParent());
    if (!Old)
      continue;
    IRBuilder<> B(Branch);
    Value *Rest = nullptr;
    for (Value *Term : Old->Terms)
      if (none_of(All, [&](const Covered &C) {
            return C.Branch == Branch && C.Term == Term;
          }))
        Rest = Rest ? B.CreateLogicalOp(Old->PassesOn ? Instruction::And
                                                      : Instruction::Or,
                                        Rest, Term)
                    : Term;
    Branch->setCondition(Rest ? Rest : B.getInt1(Old->PassesOn));
  }
}

static bool isWorthCopying(const Loop &L) {
  size_t Size = 0;
  for (BasicBlock *BB : L.blocks())
    Size += BB->size();
  return Size <= MaxInstructions && L.isSafeToClone() &&
         !getBooleanLoopAttribute(&L, FallbackLoopTag) &&
         any_of(L.blocks(), [](BasicBlock *BB) {
           std::optional<Check> C = findCheck(*BB);
           return C && !isa<Constant>(C->Branch->getCondition());
         });
}

bool versionLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  bool Changed = false;
  // Outermost first: one test may cover a whole nest.
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!isWorthCopying(*L))
      continue;
    Changed = true;
    simplifyLoop(L, &DT, &Loops, &SE, nullptr, nullptr, false);
    formLCSSARecursively(*L, DT, &Loops, &SE);
    if (!L->isLoopSimplifyForm())
      continue;
    SCEVExpander Expander(SE, "range");
    SmallVector<Covered> All = coverChecks({*L, SE, DT, Expander});
    if (All.empty())
      continue;

    IRBuilder<> B(L->getLoopPreheader()->getTerminator());
    Value *Guard = All.front().Guard;
    for (const Covered &C : drop_begin(All))
      Guard = B.CreateAnd(Guard, C.Guard);
    addFallback(*L, Guard, Loops, DT);
    removeChecks(All);
    SE.forgetAllLoops();
    SE.forgetBlockAndLoopDispositions();
  }
  return Changed;
}

} // namespace ptxforge

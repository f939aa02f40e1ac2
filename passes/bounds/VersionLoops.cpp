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
// the same for the whole block, so that all threads run the same copy.

#include "passes/Passes.h"
#include "passes/bounds/Accumulators.h"
#include "passes/bounds/LoopRanges.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InstIterator.h"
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
  Value *Term;
  Guard By;
};

/// How often an inner loop goes round.
struct Count {
  Loop *Inner;
  Value *Rounds;
};
} // namespace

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
        if (Guard By = emitGuard(Ctx, *Term, C->PassesOn, *BB); By.Test)
          All.push_back({C->Branch, Term, By});
  if (!All.empty() && Ctx.Uniform) {
    DenseSet<const Value *> Divergent =
        findDivergent(*Ctx.L.getHeader()->getParent(), mayDifferInBlock);
    erase_if(All,
             [&](const Covered &C) { return Divergent.contains(C.By.Test); });
  }
  return All;
}

/// The counts of the innermost loops that need 64 bits only in theory.
static SmallVector<Count> findWideCounts(const LoopContext &Ctx) {
  SmallVector<Count> All;
  Instruction *Before = Ctx.L.getLoopPreheader()->getTerminator();
  for (Loop *Inner : Ctx.L.getLoopsInPreorder()) {
    if (!Inner->isInnermost() || !Inner->isLoopSimplifyForm() ||
        !Inner->getLatchCmpInst() ||
        !Inner->isLoopExiting(Inner->getLoopLatch()) ||
        findCheck(*Inner->getLoopLatch()))
      continue;
    const SCEV *Rounds = Ctx.SE.getExitCount(Inner, Inner->getLoopLatch());
    if (!isa<SCEVCouldNotCompute, SCEVConstant>(Rounds) &&
        Rounds->getType()->isIntegerTy(64) && !divides(Rounds) &&
        Ctx.SE.isLoopInvariant(Rounds, &Ctx.L) &&
        Ctx.Expander.isSafeToExpandAt(Rounds, Before))
      All.push_back(
          {Inner, Ctx.Expander.expandCodeFor(Rounds, nullptr, Before)});
  }
  return All;
}

/// Ends the loop by a 32-bit counter of its own.
static void countDown(const Count &C) {
  BasicBlock *Header = C.Inner->getHeader(), *Latch = C.Inner->getLoopLatch();
  IRBuilder<> B(C.Inner->getLoopPreheader()->getTerminator());
  Value *Rounds = B.CreateTrunc(C.Rounds, B.getInt32Ty());
  B.SetInsertPoint(Header, Header->begin());
  PHINode *Left = B.CreatePHI(B.getInt32Ty(), 2, "left");
  auto *Exit = cast<BranchInst>(Latch->getTerminator());
  B.SetInsertPoint(Exit);
  Left->addIncoming(Rounds, C.Inner->getLoopPreheader());
  Left->addIncoming(B.CreateSub(Left, B.getInt32(1)), Latch);
  Exit->setCondition(Exit->getSuccessor(0) == Header ? B.CreateIsNotNull(Left)
                                                     : B.CreateIsNull(Left));
}

/// Where a check was passed, indexes by the plain form of what it checked.
static void usePlainIndices(const LoopContext &Ctx, ArrayRef<Covered> All) {
  SmallVector<std::pair<Use *, const SCEV *>> Found;
  for (BasicBlock *BB : Ctx.L.blocks())
    for (Instruction &I : *BB)
      for (Use &Index : I.operands())
        if (isa<GetElementPtrInst>(I) && Index->getType()->isIntegerTy(64))
          for (const Covered &C : All)
            if (C.By.Plain != C.By.Index &&
                C.By.Index == Ctx.SE.getSCEV(Index) &&
                Ctx.DT.properlyDominates(C.Branch->getParent(), BB) &&
                Ctx.Expander.isSafeToExpandAt(C.By.Plain, &I))
              Found.emplace_back(&Index, C.By.Plain);
  for (auto [Index, Plain] : Found)
    Index->set(Ctx.Expander.expandCodeFor(Plain, nullptr,
                                          cast<Instruction>(Index->getUser())));
}

/// SCEV will not expand a division that may be by zero, though the program has
/// already made it. Frozen, the quotient is just a number.
static void hideDivisions(Function &F) {
  for (Instruction &I : instructions(F)) {
    if (!I.isIntDivRem() || isa<Constant>(I.getOperand(1)))
      continue;
    Value *Frozen = IRBuilder<>(I.getNextNode()).CreateFreeze(&I);
    I.replaceUsesWithIf(Frozen, [&](Use &U) { return U.getUser() != Frozen; });
  }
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

static bool holdsCheck(const Loop &L) {
  return any_of(L.blocks(), [](BasicBlock *BB) {
    std::optional<Check> C = findCheck(*BB);
    return C && !isa<Constant>(C->Branch->getCondition());
  });
}

static bool isWorthCopying(const Loop &L) {
  size_t Size = 0;
  for (BasicBlock *BB : L.blocks())
    Size += BB->size();
  return Size <= MaxInstructions && L.isSafeToClone() && !isFallback(&L) &&
         (holdsCheck(L) || onlyAccumulates(L));
}

static void version(const LoopContext &Ctx, LoopInfo &Loops, AAResults &AA) {
  SmallVector<Covered> All = coverChecks(Ctx);
  Accumulation Sums = testAccumulation(Ctx, AA);
  if (All.empty() && !Sums.Test)
    return;
  SmallVector<Count> Counts;
  if (!Ctx.Uniform)
    Counts = findWideCounts(Ctx);

  IRBuilder<> B(Ctx.L.getLoopPreheader()->getTerminator());
  SmallVector<Value *> Tests(
      map_range(All, [](const Covered &C) { return C.By.Test; }));
  if (Sums.Test)
    Tests.push_back(Sums.Test);
  for (Count &C : Counts) {
    C.Rounds = B.CreateFreeze(C.Rounds);
    Tests.push_back(B.CreateICmpULE(C.Rounds, B.getInt64(UINT32_MAX)));
  }
  addFallback(Ctx.L, B.CreateAnd(Tests), Loops, Ctx.DT);

  Ctx.Expander.disableCanonicalMode();
  usePlainIndices(Ctx, All);
  removeChecks(All);
  for_each(Counts, countDown);
  if (Sums.Test)
    markApart(Sums, Ctx.L);
}

bool versionLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto Candidates = Loops.getLoopsInPreorder();
  if (none_of(Candidates, [](Loop *L) { return isWorthCopying(*L); }))
    return false;
  hideDivisions(F);
  // Outermost first: one test may cover a whole nest.
  for (Loop *L : Candidates) {
    if (!isWorthCopying(*L))
      continue;
    simplifyLoop(L, &DT, &Loops, &SE, nullptr, nullptr, false);
    formLCSSARecursively(*L, DT, &Loops, &SE);
    if (!L->isLoopSimplifyForm())
      continue;
    SE.forgetAllLoops();
    SE.forgetBlockAndLoopDispositions();
    SCEVExpander Expander(SE, "range");
    version({*L, SE, DT, Expander, holdsConvergent(*L)}, Loops,
            FAM.getResult<AAManager>(F));
  }
  return true;
}

} // namespace ptxforge

// `for` over `flat_map` or `flatten` is one loop, which takes from an inner
// iterator, or finds that empty and asks the outer one for the next. Such a
// loop cannot be counted. It starts with the inner one empty, so it can be
// entered where it asks the outer one, and is then the two loops that the user
// meant.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// The way that the header of \p L goes in the first iteration, if it is known.
static BasicBlock *firstWay(const Loop &L) {
  constexpr size_t MaxCopied = 16;
  BasicBlock &Header = *L.getHeader();
  auto *Branch = dyn_cast<BranchInst>(Header.getTerminator());
  if (!Branch || !Branch->isConditional() ||
      hasNItemsOrMore(Header.getFirstNonPHIIt(), Header.end(), MaxCopied))
    return nullptr;
  SimplifyQuery Query = SimplifyQuery(Header.getDataLayout()).getWithoutUndef();
  SmallDenseMap<Value *, Value *> First;
  auto ValueOf = [&](Value *V) { return First.lookup_or(V, V); };
  for (Instruction &I : drop_end(Header)) {
    SmallVector<Value *> Operands(map_range(I.operands(), ValueOf));
    if (auto *Phi = dyn_cast<PHINode>(&I))
      First[Phi] = Phi->getIncomingValueForBlock(L.getLoopPredecessor());
    else if (Value *V = simplifyInstructionWithOperands(&I, Operands, Query))
      First[&I] = V;
  }
  auto *Known = dyn_cast<ConstantInt>(ValueOf(Branch->getCondition()));
  return Known ? Branch->getSuccessor(Known->isZero()) : nullptr;
}

/// Whether the blocks from \p Start on may end \p L, and otherwise rejoin it at
/// one place that every iteration passes, where the inner loop will begin.
static bool asksOuterIterator(BasicBlock *Start, const Loop &L,
                              const DominatorTree &DT) {
  if (!L.contains(Start) || DT.dominates(Start, L.getLoopLatch()))
    return false;
  bool Ends = false;
  SmallPtrSet<BasicBlock *, 2> Joins;
  for (BasicBlock *BB : L.blocks()) {
    if (!DT.dominates(Start, BB))
      continue;
    Ends |= L.isLoopExiting(BB) && !findCheck(*BB);
    for (BasicBlock *Next : successors(BB))
      if (L.contains(Next) && !DT.dominates(Start, Next))
        Joins.insert(Next);
  }
  return Ends && Joins.size() == 1 &&
         DT.dominates(*Joins.begin(), L.getLoopLatch());
}

static void enterAt(BasicBlock &Start, const Loop &L, DominatorTree &DT) {
  BasicBlock &Header = *L.getHeader();
  ValueToValueMapTy Copies;
  DomTreeUpdater Updater(DT, DomTreeUpdater::UpdateStrategy::Eager);
  BasicBlock *Entry = DuplicateInstructionsInSplitBetween(
      &Header, L.getLoopPredecessor(), Header.getTerminator(), Copies, Updater);
  Header.removePredecessor(Entry, /*KeepOneInputPHIs=*/true);
  Entry->getTerminator()->setSuccessor(0, &Start);
  for (PHINode &Phi : Start.phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(&Header), Entry);
  for (Instruction &I : drop_end(Header))
    joinCopies(I, *Copies[&I], *Entry);
}

static bool nestOne(Function &F, FunctionAnalysisManager &FAM) {
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->getLoopPredecessor() || !L->getLoopLatch() ||
        !L->getHeader()->hasNPredecessors(2))
      continue;
    BasicBlock *Start = firstWay(*L);
    if (Start && asksOuterIterator(Start, *L, DT) && !holdsConvergent(*L)) {
      enterAt(*Start, *L, DT);
      FAM.invalidate(F, PreservedAnalyses::none());
      return true;
    }
  }
  return false;
}

bool nestLoops(Function &F, FunctionAnalysisManager &FAM) {
  // Each takes the analyses of the whole function afresh.
  constexpr unsigned MaxLoops = 16;
  unsigned Nested = 0;
  while (Nested < MaxLoops && nestOne(F, FAM))
    ++Nested;
  return Nested != 0;
}

} // namespace ptxforge

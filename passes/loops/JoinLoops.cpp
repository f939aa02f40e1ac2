// For `continue` and `filter`, rustc leaves an inner loop that skips elements
// inside an outer one that handles them. They share a counter, so neither can
// be counted, and the threads of a warp fall out of step. This makes them the
// one loop that the user wrote.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p L starts with an inner loop that skips elements: one that starts
/// nothing afresh, and whose end is the end of both.
static bool startsBySkipping(const Loop &L, const LoopInfo &Loops) {
  BasicBlock *Header = L.getHeader(), *Next = Header->getSingleSuccessor();
  if (!Next || !isa<BranchInst>(Header->getFirstNonPHIIt()) ||
      Loops.getLoopFor(Next) == &L)
    return false;
  return all_of(Next->phis(),
                [&](PHINode &Phi) {
                  return !L.isLoopInvariant(
                      Phi.getIncomingValueForBlock(Header));
                }) &&
         any_of(Loops.getLoopFor(Next)->blocks(), [&](BasicBlock *BB) {
           return L.isLoopExiting(BB) && !findCheck(*BB);
         });
}

static void mergeHeaders(BasicBlock &Outer, BasicBlock &Inner) {
  assert(Outer.getSingleSuccessor() == &Inner &&
         Outer.getFirstNonPHIIt()->isTerminator() &&
         "the outer header must do nothing but merge values");
  // A phi has one value for a block, even if two edges come from it.
  for (BasicBlock *From :
       SmallSetVector<BasicBlock *, 4>(from_range, predecessors(&Outer)))
    if (is_contained(successors(From), &Inner))
      SplitBlockPredecessors(&Outer, From, ".again");
  SmallVector<BasicBlock *> Latches(predecessors(&Inner));
  erase(Latches, &Outer);
  for (PHINode &Phi : Inner.phis()) {
    Value *First = Phi.removeIncomingValue(&Outer);
    for (BasicBlock *From : predecessors(&Outer))
      Phi.addIncoming(First->DoPHITranslation(&Outer, From), From);
  }
  for (PHINode &Phi : make_early_inc_range(Outer.phis())) {
    Phi.moveBefore(Inner.begin());
    for (BasicBlock *Latch : Latches)
      Phi.addIncoming(&Phi, Latch);
  }
  Outer.getTerminator()->eraseFromParent();
  Outer.replaceAllUsesWith(&Inner);
  Outer.eraseFromParent();
}

bool joinLoops(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  SmallVector<BasicBlock *> Outers;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (startsBySkipping(*L, Loops) && !holdsConvergent(*L))
      Outers.push_back(L->getHeader());
  if (Outers.empty())
    return false;

  SmallSetVector<BasicBlock *, 4> Headers;
  for (BasicBlock *Outer : Outers) {
    BasicBlock *Inner = Outer->getSingleSuccessor();
    Headers.remove(Outer);
    Headers.insert(Inner);
    mergeHeaders(*Outer, *Inner);
  }
  // With several latches, LLVM would part the loops again.
  DominatorTree DT(F);
  for (BasicBlock *Header : Headers) {
    SmallSetVector<BasicBlock *, 4> Latches;
    for (BasicBlock *From : predecessors(Header))
      if (DT.dominates(Header, From))
        Latches.insert(From);
    SplitBlockPredecessors(Header, Latches.getArrayRef(), ".next", &DT);
  }
  return true;
}

} // namespace ptxforge

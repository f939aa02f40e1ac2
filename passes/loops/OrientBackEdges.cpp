// ptxas unrolls a loop further only if it ends in one conditional branch to its
// header. The backend cannot reverse a branch once it has placed the blocks, so
// each latch is made to go round when its condition holds.
//
// With several back edges, ptxas may not make the threads that leave a loop
// wait for the others. Latches that each end the loop are given one branch to
// share.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "target/backend/Compat.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/ControlFlowUtils.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

static bool joinLatchesOnce(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    SmallVector<BasicBlock *> Latches;
    L->getLoopLatches(Latches);
    if (Latches.size() < 2 || holdsConvergent(*L) ||
        !all_of(Latches, [&](BasicBlock *Latch) {
          return isa<BranchInst>(Latch->getTerminator()) &&
                 L->isLoopExiting(Latch) && !findCheck(*Latch);
        }))
      continue;
    auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
    // The hub carries only the values that phis take.
    formDedicatedExitBlocks(L, &DT, &Loops, nullptr, /*PreserveLCSSA=*/false);
    formLCSSARecursively(*L, DT, &Loops, nullptr);
    ControlFlowHub Hub;
    for (BasicBlock *Latch : Latches) {
      auto &Branch = *cast<BranchInst>(Latch->getTerminator());
      if (Branch.getSuccessor(0) != L->getHeader())
        invertBranch(Branch);
      Hub.addBranch(Latch, Branch.getSuccessor(0), Branch.getSuccessor(1));
    }
    SmallVector<BasicBlock *> Guards;
    DomTreeUpdater Updater(DT, DomTreeUpdater::UpdateStrategy::Eager);
    Hub.finalize(&Updater, Guards, "latch");
    FAM.invalidate(F, PreservedAnalyses::none());
    return true;
  }
  return false;
}

bool orientBackEdges(Function &F, FunctionAnalysisManager &FAM) {
  // Each takes the analyses of the whole function afresh.
  constexpr unsigned MaxJoined = 16;
  for (unsigned Joined = 0; Joined < MaxJoined && joinLatchesOnce(F, FAM);)
    ++Joined;
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->getLatchCmpInst())
      continue;
    auto *Branch = cast<BranchInst>(L->getLoopLatch()->getTerminator());
    if (Branch->getSuccessor(0) != L->getHeader())
      invertBranch(*Branch);
  }
  return !Loops.empty();
}

} // namespace ptxforge

// Between two checks there is usually a load and its first use, and a thread
// stalls on that use before it has issued the next load. So work that a check
// does not need sinks below it: the checks end up first, and the loads
// together. A store to shared memory sinks too, if the check would trap.

#include "passes/Passes.h"
#include "passes/bounds/SmallBranches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

static void sinkBelow(const Check &C) {
  BasicBlock *Above = C.Branch->getParent(), *Below = C.passed();
  if (Below->getSinglePredecessor() != Above)
    return;
  bool WritesFollow = false, AccessesFollow = false;
  for (Instruction &I : make_early_inc_range(drop_begin(reverse(*Above)))) {
    bool Sinks = isSharedStore(I)
                     ? !AccessesFollow && C.traps() &&
                           isHalt(*C.failed()->getFirstNonPHIIt())
                     : !isa<PHINode, AllocaInst>(I) &&
                           !I.mayHaveSideEffects() && !isConvergent(I) &&
                           !(WritesFollow && I.mayReadFromMemory()) &&
                           C.precedesAllUses(I);
    if (Sinks) {
      I.moveBefore(*Below, Below->getFirstInsertionPt());
      continue;
    }
    WritesFollow |= I.mayWriteToMemory();
    AccessesFollow |= I.mayReadOrWriteMemory() || isConvergent(I);
  }
}

bool sinkBelowChecks(Function &F, FunctionAnalysisManager &FAM) {
  // Each check moves all that the ones before it did, and passes the branches
  // that they have left behind.
  constexpr size_t MaxChecks = 512, MaxLifts = 32;
  SmallVector<std::pair<Check, bool>> Checks;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    if (std::optional<Check> C = findCheck(*BB); C && Checks.size() < MaxChecks)
      Checks.emplace_back(
          *C, !isFallback(FAM.getResult<LoopAnalysis>(F).getLoopFor(BB)));
  for (auto &[C, IsHot] : Checks) {
    sinkBelow(C);
    for (size_t Lifts = 0; IsHot && Lifts < MaxLifts && liftAboveBranch(C);
         ++Lifts)
      sinkBelow(C);
  }
  return !Checks.empty();
}

} // namespace ptxforge

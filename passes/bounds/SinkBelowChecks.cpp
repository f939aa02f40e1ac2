// Between two checks there is usually a load and its first use, and a thread
// stalls on that use before it has issued the next load. So work that a check
// does not need sinks below it: the checks end up first, and the loads
// together.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

static void sinkBelow(const Check &C, const DominatorTree &DT) {
  BasicBlock *Above = C.Branch->getParent(), *Below = C.passed();
  if (Below->getSinglePredecessor() != Above)
    return;
  bool WritesFollow = false;
  for (Instruction &I : make_early_inc_range(drop_begin(reverse(*Above)))) {
    WritesFollow |= I.mayWriteToMemory();
    if (isa<PHINode, AllocaInst>(I) || I.mayHaveSideEffects() ||
        isConvergent(I) || (WritesFollow && I.mayReadFromMemory()))
      continue;
    if (all_of(I.uses(), [&](const Use &U) {
          auto *User = cast<Instruction>(U.getUser());
          auto *Phi = dyn_cast<PHINode>(User);
          return DT.dominates(Below, Phi ? Phi->getIncomingBlock(U)
                                         : User->getParent());
        }))
      I.moveBefore(*Below, Below->getFirstInsertionPt());
  }
}

bool sinkBelowChecks(Function &F, FunctionAnalysisManager &FAM) {
  // Each check moves all that the ones before it did.
  constexpr unsigned MaxChecks = 512;
  unsigned Checks = 0;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    if (std::optional<Check> C = findCheck(*BB); C && ++Checks <= MaxChecks)
      sinkBelow(*C, FAM.getResult<DominatorTreeAnalysis>(F));
  return Checks != 0;
}

} // namespace ptxforge

// Between two checks there is usually a load and its first use, and a thread
// stalls on that use before it has issued the next load. So work that a check
// does not need sinks below it: the checks end up first, and the loads
// together. Plain traps are merged too, so that adjacent checks can become one
// branch.

#include "passes/Checks.h"
#include "passes/Passes.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

static void sinkBelow(const Check &C, const DominatorTree &DT) {
  BasicBlock *Above = C.Branch->getParent(), *Below = C.passed();
  if (Below->getSinglePredecessor() != Above)
    return;
  bool WritesFollow = false;
  for (Instruction &I : make_early_inc_range(drop_begin(reverse(*Above)))) {
    auto *Call = dyn_cast<CallBase>(&I);
    WritesFollow |= I.mayWriteToMemory();
    if (isa<PHINode, AllocaInst>(I) || I.mayHaveSideEffects() ||
        (Call && Call->isConvergent()) ||
        (WritesFollow && I.mayReadFromMemory()))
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

static void mergeTraps(Function &F) {
  IntrinsicInst *First = nullptr;
  for (BasicBlock &BB : F) {
    auto *Trap = dyn_cast<IntrinsicInst>(&BB.front());
    if (!Trap || Trap->getIntrinsicID() != Intrinsic::trap ||
        !isa<UnreachableInst>(Trap->getNextNode()) || BB.isEntryBlock())
      continue;
    if (!First) {
      First = Trap;
      continue;
    }
    First->applyMergedLocation(First->getDebugLoc(), Trap->getDebugLoc());
    BB.replaceAllUsesWith(First->getParent());
  }
}

bool gatherChecks(Function &F, FunctionAnalysisManager &FAM) {
  // Each check moves all that the ones before it did.
  constexpr unsigned MaxChecks = 512;
  unsigned Checks = 0;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    if (std::optional<Check> C = findCheck(*BB); C && ++Checks <= MaxChecks)
      sinkBelow(*C, FAM.getResult<DominatorTreeAnalysis>(F));
  if (Checks)
    mergeTraps(F);
  return Checks != 0;
}

} // namespace ptxforge

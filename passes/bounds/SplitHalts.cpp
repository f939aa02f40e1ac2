// ptxas has a divided warp meet again where all its ways do. If checks within a
// loop and after it share a trap, that is at the trap, and the threads that
// leave the loop run the rest one group after another. So in the end each loop,
// and each row of checks outside of loops, gets a trap of its own.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

static bool isSharedHalt(BasicBlock &BB) {
  return isHalt(BB.front()) && isa<UnreachableInst>(BB.front().getNextNode()) &&
         BB.hasNPredecessorsOrMore(2);
}

/// The header of the loop that \p BB is in, or else the first check of its row.
static BasicBlock *leaderOf(BasicBlock *BB, const LoopInfo &Loops) {
  if (const Loop *L = Loops.getLoopFor(BB))
    return L->getHeader();
  constexpr unsigned MaxRow = 256;
  for (unsigned Steps = 0; Steps < MaxRow; ++Steps) {
    BasicBlock *Above = BB->getSinglePredecessor();
    if (!Above || !findCheck(*Above))
      break;
    BB = Above;
  }
  return BB;
}

static void split(BasicBlock &Halt, const LoopInfo &Loops) {
  SmallMapVector<BasicBlock *, SmallVector<BasicBlock *>, 4> Checks;
  for (BasicBlock *From : predecessors(&Halt))
    Checks[leaderOf(From, Loops)].push_back(From);
  for (const auto &Group : drop_begin(make_second_range(Checks))) {
    ValueToValueMapTy Copies;
    BasicBlock *Own = CloneBasicBlock(&Halt, Copies, "", Halt.getParent());
    for (BasicBlock *From : Group)
      From->getTerminator()->replaceSuccessorWith(&Halt, Own);
  }
}

void splitHalts(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes())
    return;
  for (Function &F : M) {
    SmallVector<BasicBlock *> Halts(
        make_pointer_range(make_filter_range(F, isSharedHalt)));
    if (Halts.empty() || F.hasOptSize())
      continue;
    LoopInfo Loops{DominatorTree(F)};
    for (BasicBlock *Halt : Halts)
      split(*Halt, Loops);
  }
}

} // namespace ptxforge

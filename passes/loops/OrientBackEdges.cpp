// ptxas unrolls a loop further only if it ends in one conditional branch to its
// header. The backend cannot reverse a branch once it has placed the blocks, so
// each latch is made to go round when its condition holds.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

bool orientBackEdges(Function &F, FunctionAnalysisManager &FAM) {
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

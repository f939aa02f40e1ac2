// ptxas unrolls a loop further only if it ends in one conditional branch to its
// header, and does so cheaply only if its counter falls to zero. The backend
// cannot reverse a branch once it has placed the blocks, so both are seen to
// here.

#include "passes/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// Reverses a counter that rises from zero and does nothing but end the loop.
static void countDown(Loop &L, ICmpInst &Exit) {
  BasicBlock *Entry = L.getLoopPredecessor();
  Value *Counted = Exit.getOperand(0), *End = Exit.getOperand(1);
  if (!Entry || !Exit.isEquality() || !L.isLoopInvariant(End))
    return;
  for (PHINode &Phi : L.getHeader()->phis()) {
    Value *Next = Phi.getIncomingValueForBlock(L.getLoopLatch());
    const APInt *Step = nullptr;
    if ((Counted != &Phi && Counted != Next) ||
        !match(Phi.getIncomingValueForBlock(Entry), m_Zero()) ||
        !match(Next, m_Add(m_Specific(&Phi), m_APInt(Step))) ||
        Phi.getNumUses() + Next->getNumUses() != 3)
      continue;
    Phi.setIncomingValueForBlock(Entry, End);
    auto &Add = *cast<Instruction>(Next);
    Add.setOperand(1, ConstantInt::get(End->getType(), -*Step));
    Add.dropPoisonGeneratingFlags();
    Exit.dropPoisonGeneratingFlags();
    Exit.setOperand(1, Constant::getNullValue(End->getType()));
    return;
  }
}

bool turnLatches(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (Loop *L : Loops.getLoopsInPreorder()) {
    ICmpInst *Exit = L->getLatchCmpInst();
    if (!Exit)
      continue;
    countDown(*L, *Exit);
    auto *Branch = cast<BranchInst>(L->getLoopLatch()->getTerminator());
    IRBuilder<> B(Branch);
    if (Branch->getSuccessor(0) != L->getHeader())
      InvertBranch(Branch, B);
  }
  return !Loops.empty();
}

} // namespace ptxforge

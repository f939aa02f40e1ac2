// ptxas unrolls a loop cheaply only if its counter falls to zero. A counter
// that rises from zero, and does nothing but end the loop, is reversed.

#include "passes/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static void reverseCounter(Loop &L, ICmpInst &Exit) {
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

bool reverseCounters(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  for (Loop *L : Loops.getLoopsInPreorder())
    if (ICmpInst *Exit = L->getLatchCmpInst())
      reverseCounter(*L, *Exit);
  return !Loops.empty();
}

} // namespace ptxforge

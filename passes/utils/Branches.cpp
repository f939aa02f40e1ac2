#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/ProfDataUtils.h"

using namespace llvm;

namespace ptxforge {

BasicBlock *joinOf(BasicBlock &Head) {
  auto After = [&](BasicBlock *Arm) {
    return Arm->getSinglePredecessor() ? Arm->getSingleSuccessor() : Arm;
  };
  if (!isa<BranchInst>(Head.getTerminator()) || succ_size(&Head) != 2)
    return nullptr;
  BasicBlock *Join = After(*succ_begin(&Head));
  return Join && Join == After(*std::next(succ_begin(&Head))) &&
                 Join->hasNPredecessors(2)
             ? Join
             : nullptr;
}

BasicBlock *likelySuccessor(BasicBlock &BB) {
  uint64_t Taken = 0, Other = 0;
  return isa<BranchInst>(BB.getTerminator()) &&
                 extractBranchWeights(*BB.getTerminator(), Taken, Other) &&
                 Taken > 1000 * Other
             ? BB.getTerminator()->getSuccessor(0)
             : nullptr;
}

uint64_t weightOf(const BasicBlock &BB, const LoopInfo &Loops) {
  return isFallback(Loops.getLoopFor(&BB)) || isDeadEnd(BB)
             ? 0
             : 1UL << (3 * std::min(Loops.getLoopDepth(&BB), 4U));
}

void countDown(Loop &L, BasicBlock &Exiting, Value *Rounds) {
  assert(L.getLoopPreheader() && L.getLoopLatch() && L.isLoopExiting(&Exiting));
  BasicBlock *Header = L.getHeader(), *Latch = L.getLoopLatch();
  IRBuilder<> B(Header, Header->begin());
  PHINode *Left = B.CreatePHI(Rounds->getType(), 2, "left");
  B.SetInsertPoint(Latch->getTerminator());
  Left->addIncoming(Rounds, L.getLoopPreheader());
  Left->addIncoming(B.CreateSub(Left, ConstantInt::get(Left->getType(), 1)),
                    Latch);
  auto *Exit = cast<BranchInst>(Exiting.getTerminator());
  B.SetInsertPoint(Exit);
  Exit->setCondition(L.contains(Exit->getSuccessor(0)) ? B.CreateIsNotNull(Left)
                                                       : B.CreateIsNull(Left));
}

} // namespace ptxforge

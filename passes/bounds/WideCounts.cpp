#include "passes/bounds/WideCounts.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Scev.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {

SmallVector<WideCount> findWideCounts(const LoopContext &Ctx) {
  SmallVector<WideCount> All;
  Instruction *Before = Ctx.L.getLoopPreheader()->getTerminator();
  for (Loop *Inner : Ctx.L.getLoopsInPreorder()) {
    if (!Inner->isInnermost() || !Inner->isLoopSimplifyForm() ||
        !Inner->getLatchCmpInst() ||
        !Inner->isLoopExiting(Inner->getLoopLatch()) ||
        findCheck(*Inner->getLoopLatch()))
      continue;
    const SCEV *Rounds = Ctx.SE.getExitCount(Inner, Inner->getLoopLatch());
    if (!isa<SCEVCouldNotCompute, SCEVConstant>(Rounds) &&
        Rounds->getType()->isIntegerTy(64) && !divides(Rounds) &&
        Ctx.SE.isLoopInvariant(Rounds, &Ctx.L) &&
        Ctx.Expander.isSafeToExpandAt(Rounds, Before))
      All.push_back(
          {Inner, Ctx.Expander.expandCodeFor(Rounds, nullptr, Before)});
  }
  return All;
}

void countDown(const WideCount &C) {
  assert(C.Inner->getLoopPreheader() &&
         C.Inner->isLoopExiting(C.Inner->getLoopLatch()) &&
         "the latch must be what counts the loop");
  BasicBlock *Header = C.Inner->getHeader(), *Latch = C.Inner->getLoopLatch();
  IRBuilder<> B(C.Inner->getLoopPreheader()->getTerminator());
  Value *Rounds = B.CreateTrunc(C.Rounds, B.getInt32Ty());
  B.SetInsertPoint(Header, Header->begin());
  PHINode *Left = B.CreatePHI(B.getInt32Ty(), 2, "left");
  auto *Exit = cast<BranchInst>(Latch->getTerminator());
  B.SetInsertPoint(Exit);
  Left->addIncoming(Rounds, C.Inner->getLoopPreheader());
  Left->addIncoming(B.CreateSub(Left, B.getInt32(1)), Latch);
  Exit->setCondition(Exit->getSuccessor(0) == Header ? B.CreateIsNotNull(Left)
                                                     : B.CreateIsNull(Left));
}

} // namespace ptxforge

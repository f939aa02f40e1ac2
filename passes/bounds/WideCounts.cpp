#include "passes/bounds/WideCounts.h"
#include "passes/utils/Branches.h"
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

void countIn32Bits(const WideCount &C) {
  IRBuilder<> B(C.Inner->getLoopPreheader()->getTerminator());
  countDown(*C.Inner, *C.Inner->getLoopLatch(),
            B.CreateTrunc(C.Rounds, B.getInt32Ty()));
}

} // namespace ptxforge

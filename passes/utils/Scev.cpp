#include "passes/utils/Scev.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptxforge {

bool divides(const SCEV *S) {
  return !isa<SCEVCouldNotCompute>(S) &&
         SCEVExprContains(S, [](const SCEV *Part) {
           const auto *Division = dyn_cast<SCEVUDivExpr>(Part);
           return Division && !isa<SCEVConstant>(Division->getRHS());
         });
}

bool runsBackwards(const SCEV *Step) {
  if (isa<SCEVMulExpr>(Step))
    Step = Step->operands().front();
  return isa<SCEVConstant>(Step) &&
         cast<SCEVConstant>(Step)->getAPInt().isNegative();
}

std::pair<const SCEV *, const SCEV *> splitConstant(const SCEV *S,
                                                    ScalarEvolution &SE) {
  const SCEV *First = S;
  while (isa<SCEVAddExpr, SCEVAddRecExpr>(First))
    First = First->operands().front();
  if (!isa<SCEVConstant>(First))
    return {SE.getZero(SE.getEffectiveSCEVType(S->getType())), S};
  return {First, SE.getMinusSCEV(S, First)};
}

/// A divisor of zero becomes one: the program then makes no use of the result.
static void hoistDivision(Instruction &I, const LoopInfo &Loops,
                          const DominatorTree &DT) {
  if (I.getOpcode() != Instruction::UDiv && I.getOpcode() != Instruction::URem)
    return;
  BasicBlock *Entry = nullptr, *From = I.getParent();
  for (Loop *L = Loops.getLoopFor(From);
       L && L->hasLoopInvariantOperands(&I) && L->getLoopPredecessor() &&
       L->getLoopLatch() && DT.dominates(From, L->getLoopLatch());
       L = L->getParentLoop())
    From = Entry = L->getLoopPredecessor();
  if (!Entry)
    return;
  I.moveBefore(Entry->getTerminator()->getIterator());
  IRBuilder<> B(&I);
  I.setOperand(1, B.CreateBinaryIntrinsic(Intrinsic::umax,
                                          B.CreateFreeze(I.getOperand(1)),
                                          ConstantInt::get(I.getType(), 1)));
}

bool hideDivisions(Function &F, const LoopInfo &Loops,
                   const DominatorTree &DT) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!I.isIntDivRem() || isa<Constant>(I.getOperand(1)) ||
        all_of(I.users(), IsaPred<FreezeInst>))
      continue;
    hoistDivision(I, Loops, DT);
    Value *Frozen = IRBuilder<>(I.getNextNode()).CreateFreeze(&I);
    I.replaceUsesWithIf(Frozen, [&](Use &U) { return U.getUser() != Frozen; });
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

#include "passes/loops/Unrolling.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Scev.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/OptimizationRemarkEmitter.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"
#include "llvm/Transforms/Utils/UnrollLoop.h"

using namespace llvm;

namespace ptxforge {

/// A register is the lower half of a pair.
static bool takesHalf(const Instruction &I) {
  return isa<TruncInst, ZExtInst>(I) &&
         (isa<TruncInst>(I) ? &I : I.getOperand(0))->getType()->isIntegerTy(32);
}

LoopBody measure(const Loop &L) {
  LoopBody Body;
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      if (isa<PHINode, GetElementPtrInst, FreezeInst>(I) || takesHalf(I) ||
          isAssumeLikeIntrinsic(&I))
        continue;
      ++Body.Size;
      Body.Writes |= I.mayWriteToMemory();
      Body.Calls |= isa<CallBase>(I) && !isa<IntrinsicInst>(I);
    }
  }
  return Body;
}

bool mayUnroll(const Loop &L) {
  return L.isInnermost() && hasUnrollTransformation(&L) == TM_Unspecified;
}

bool giveSimpleForm(Loop &L, FunctionAnalysisManager &FAM) {
  Function &F = *L.getHeader()->getParent();
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  simplifyLoop(L.getOutermostLoop(), &DT, &Loops, &SE,
               &FAM.getResult<AssumptionAnalysis>(F), nullptr,
               /*PreserveLCSSA=*/false);
  formLCSSARecursively(*L.getOutermostLoop(), DT, &Loops, &SE);
  return L.isLoopSimplifyForm();
}

Loop *unroll(Loop &L, unsigned Count, Remainder Rest,
             FunctionAnalysisManager &FAM) {
  assert(Count > 0 && (L.isInnermost() || Rest == Remainder::None));
  assert((Rest == Remainder::None || !holdsConvergent(L)) &&
         "threads could meet a barrier in different copies");
  if (!giveSimpleForm(L, FAM))
    return nullptr;
  Function &F = *L.getHeader()->getParent();
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &AC = FAM.getResult<AssumptionAnalysis>(F);

  UnrollLoopOptions Options{};
  Options.Count = Count;
  Options.Runtime = Options.RuntimeUnrollMultiExit = Rest != Remainder::None;
  // A count is worth working out unless it takes a division of its own.
  Options.SCEVExpansionBudget = SCEVCheapExpansionBudget;
  Options.AllowExpensiveTripCount =
      !divides(SE.getExitCount(&L, L.getLoopLatch()));
  Options.UnrollRemainder = Rest == Remainder::Unrolled;
  Loop *Made = nullptr;
  UnrollLoop(&L, Options, &Loops, &SE, &DT, &AC,
             &FAM.getResult<TargetIRAnalysis>(F),
             &FAM.getResult<OptimizationRemarkEmitterAnalysis>(F),
             /*PreserveLCSSA=*/true, &Made);
  return Made;
}

} // namespace ptxforge

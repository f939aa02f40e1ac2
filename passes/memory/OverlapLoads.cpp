// ptxas moves no load across a branch. So one that follows an `if` starts only
// when the loads that the `if` waits for have come. If it is made whichever way
// the `if` goes, it can start with them.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool holdsBackLoads(const Instruction &I) {
  return I.mayHaveSideEffects() || isConvergent(I);
}

/// Whether all ways from the end of \p From come to \p To, with no loop and no
/// effect.
static bool leadsQuietlyTo(BasicBlock &From, BasicBlock &To,
                           const LoopInfo &Loops) {
  constexpr size_t MaxBlocks = 16;
  SmallSetVector<BasicBlock *, 8> Between(succ_begin(&From), succ_end(&From));
  for (size_t Index = 0; Index < Between.size(); ++Index) {
    BasicBlock *BB = Between[Index];
    if (Index == MaxBlocks || Loops.isLoopHeader(BB) ||
        Loops.getLoopFor(BB) != Loops.getLoopFor(&From))
      return false;
    if (BB == &To)
      continue;
    if (succ_empty(BB) || any_of(*BB, holdsBackLoads))
      return false;
    Between.insert_range(successors(BB));
  }
  return true;
}

/// Adds to \p Steps what must move for \p V to be known at the end of \p Top,
/// if that is a little arithmetic.
static bool gatherSteps(Value *V, BasicBlock &Top, const DominatorTree &DT,
                        SmallSetVector<Instruction *, 8> &Steps,
                        unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || DT.dominates(I, Top.getTerminator()))
    return true;
  if (Depth == MaxDepth ||
      !isa<GetElementPtrInst, CastInst, BinaryOperator, ExtractValueInst>(I) ||
      !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operands(), [&](Value *Operand) {
        return gatherSteps(Operand, Top, DT, Steps, Depth + 1);
      }))
    return false;
  Steps.insert(I);
  return true;
}

/// The nearest block with a load of its own, from which only `if`s lead to \p
/// BB.
static BasicBlock *findTop(BasicBlock *BB, const DominatorTree &DT,
                           const LoopInfo &Loops) {
  constexpr unsigned MaxIfs = 4;
  for (unsigned Ifs = 0; Ifs < MaxIfs && !BB->isEntryBlock(); ++Ifs) {
    BasicBlock *Above = DT[BB]->getIDom()->getBlock();
    if (!leadsQuietlyTo(*Above, *BB, Loops))
      break;
    if (any_of(*Above, isGlobalLoad))
      return Above;
    if (any_of(*Above, holdsBackLoads))
      break;
    BB = Above;
  }
  return nullptr;
}

static bool loadsAfterJoin(const BasicBlock &BB) {
  return BB.hasNPredecessorsOrMore(2) && any_of(BB, isGlobalLoad);
}

static void overlapIn(Function &F) {
  // What is loaded holds its registers for longer.
  constexpr uint64_t MaxBytes = 128;
  DominatorTree DT(F);
  LoopInfo Loops(DT);
  SmallMapVector<BasicBlock *, uint64_t, 4> Moved;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    if (!loadsAfterJoin(*BB))
      continue;
    BasicBlock *Top = findTop(BB, DT, Loops);
    for (Instruction &I : make_early_inc_range(*BB)) {
      if (!Top || holdsBackLoads(I) || Moved.lookup(Top) >= MaxBytes)
        break;
      SmallSetVector<Instruction *, 8> Steps;
      if (!isGlobalLoad(I) || !gatherSteps(I.getOperand(0), *Top, DT, Steps))
        continue;
      Steps.insert(&I);
      for (Instruction *Step : Steps)
        Step->moveBefore(Top->getTerminator()->getIterator());
      Moved[Top] += F.getDataLayout().getTypeStoreSize(I.getType());
    }
  }
  // The backend would sink them again, but not past what may write.
  for (BasicBlock *Top : make_first_range(Moved)) {
    IRBuilder<> B(Top->getTerminator());
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), "",
                                "~{memory}", /*hasSideEffects=*/true));
  }
}

void overlapLoads(Module &M, PassContext &Ctx) {
  if (Ctx.Options.optimizes())
    for (Function &F : M)
      if (any_of(F, loadsAfterJoin))
        overlapIn(F);
}

} // namespace ptxforge

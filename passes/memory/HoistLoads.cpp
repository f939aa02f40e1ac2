// Code that holds a reference reads through it in every iteration. LLVM loads
// such a value once only if nothing can end the first iteration before the
// load, and a check can. So the start of the first iteration is rehearsed
// before the loop, and the loads are made if it gets as far as they are.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Rehearsal {
  BasicBlock *Entry, *Header;
  /// Each branch comes with the index of its successor in the loop.
  SmallVector<std::pair<Instruction *, unsigned>> Steps;
  SmallVector<Instruction *> Loads;
};

} // namespace

static bool readsOneValue(Instruction &I, const Loop &L,
                          FunctionAnalysisManager &FAM) {
  if (!isa<LoadInst>(I) || !L.hasLoopInvariantOperands(&I) ||
      isa<AllocaInst>(getUnderlyingObject(I.getOperand(0))))
    return false;
  MemorySSA &Memory =
      FAM.getResult<MemorySSAAnalysis>(*I.getFunction()).getMSSA();
  return Memory.getMemoryAccess(&I) &&
         !L.contains(
             Memory.getWalker()->getClobberingMemoryAccess(&I)->getBlock());
}

/// Follows \p L from its header for as long as there is one way to stay in it,
/// and a second run would do the same unseen.
static Rehearsal plan(const Loop &L, FunctionAnalysisManager &FAM) {
  constexpr size_t MaxSteps = 48;
  Rehearsal R{L.getLoopPredecessor(), L.getHeader(), {}, {}};
  size_t Needed = 0;
  Instruction *I = &*R.Header->getFirstNonPHIIt();
  while (R.Steps.size() < MaxSteps && !I->mayHaveSideEffects() &&
         !isConvergent(*I) && !isa<PHINode, FreezeInst, AllocaInst>(I)) {
    if (!I->isTerminator()) {
      R.Steps.emplace_back(I, 0);
      if (readsOneValue(*I, L, FAM)) {
        R.Loads.push_back(I);
        Needed = R.Steps.size();
      }
      I = I->getNextNode();
      continue;
    }
    if (!isa<BranchInst>(I) || !L.isLoopExiting(I->getParent()))
      break;
    unsigned Stays = L.contains(I->getSuccessor(1));
    R.Steps.emplace_back(I, Stays);
    if (!I->getSuccessor(Stays)->getSinglePredecessor())
      break;
    I = &I->getSuccessor(Stays)->front();
  }
  R.Steps.truncate(Needed);
  return R;
}

static void rehearse(const Rehearsal &R) {
  BasicBlock *First = SplitBlockPredecessors(R.Header, R.Entry, ".first");
  ValueToValueMapTy Copies;
  for (PHINode &Phi : R.Header->phis())
    Copies[&Phi] = Phi.getIncomingValueForBlock(First);
  BasicBlock *Done = First->splitBasicBlock(First->getTerminator());
  First->getTerminator()->eraseFromParent();

  IRBuilder<> B(&Done->front());
  SmallDenseMap<Instruction *, PHINode *> Results;
  for (Instruction *Load : R.Loads)
    Results[Load] = B.CreatePHI(Load->getType(), 2);
  // Where the rehearsal leaves, so does the loop, before the loads to come.
  auto Leave = [&] {
    for (Instruction *Load : R.Loads) {
      Value *Copy = Copies.lookup(Load);
      Results[Load]->addIncoming(
          Copy ? Copy : PoisonValue::get(Load->getType()), B.GetInsertBlock());
    }
  };
  B.SetInsertPoint(First);
  for (auto [I, Stays] : R.Steps) {
    Instruction *Copy = I->clone();
    Copy->insertInto(B.GetInsertBlock(), B.GetInsertBlock()->end());
    RemapInstruction(Copy, Copies,
                     RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
    Copies[I] = Copy;
    if (!I->isTerminator())
      continue;
    Leave();
    B.SetInsertPoint(
        BasicBlock::Create(B.getContext(), "", Done->getParent(), Done));
    Copy->setSuccessor(Stays, B.GetInsertBlock());
    Copy->setSuccessor(!Stays, Done);
  }
  Leave();
  B.CreateBr(Done);
  for (Instruction *Load : R.Loads)
    replaceAndErase(*Load, Results[Load]);
}

bool hoistLoads(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Rehearsal, 0> All;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->getLoopPredecessor() && !isFallback(L))
      if (Rehearsal R = plan(*L, FAM); !R.Loads.empty())
        All.push_back(std::move(R));
  for_each(All, rehearse);
  return !All.empty();
}

} // namespace ptxforge

// The threads of a warp go round a loop together only if they meet in each
// iteration. For `filter`, an inner loop skips elements inside an outer one
// that handles them, and LLVM makes such a nest of a loop with `continue`,
// which has several back edges. Then threads wait for each other to leave the
// inner loop, and neither loop can be counted. This makes the one loop that the
// user wrote, with one back edge.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

static bool doesNextToNothing(BasicBlock &BB) {
  constexpr unsigned MaxSteps = 4;
  unsigned Steps = 0;
  return all_of(drop_end(BB), [&](Instruction &I) {
    return isa<PHINode, NoAliasScopeDeclInst>(I) ||
           (isa<CmpInst, CastInst, BinaryOperator>(I) &&
            isSafeToSpeculativelyExecute(&I) && ++Steps <= MaxSteps);
  });
}

/// Whether \p L starts with an inner loop that skips elements: one that starts
/// nothing afresh, and whose end is the end of both.
static bool startsBySkipping(const Loop &L, const LoopInfo &Loops) {
  BasicBlock *Header = L.getHeader(), *Next = Header->getSingleSuccessor();
  if (!Next || !doesNextToNothing(*Header) || Loops.getLoopFor(Next) == &L)
    return false;
  return all_of(Next->phis(),
                [&](PHINode &Phi) {
                  return !L.isLoopInvariant(
                      Phi.getIncomingValueForBlock(Header));
                }) &&
         any_of(Loops.getLoopFor(Next)->blocks(), [&](BasicBlock *BB) {
           return L.isLoopExiting(BB) && !findCheck(*BB);
         });
}

/// Leaves \p Outer with phis alone: it is given the results of its steps.
static void moveStepsOut(BasicBlock &Outer, BasicBlock &Inner) {
  for (Instruction &I : make_early_inc_range(make_range(
           Outer.getFirstNonPHIIt(), Outer.getTerminator()->getIterator()))) {
    if (isa<NoAliasScopeDeclInst>(I)) {
      I.moveBefore(Inner.getFirstInsertionPt());
      continue;
    }
    PHINode *Result = PHINode::Create(I.getType(), 2, "", Outer.begin());
    SmallDenseMap<BasicBlock *, Instruction *> Copies;
    for (BasicBlock *From : predecessors(&Outer)) {
      Instruction *&Copy = Copies[From];
      if (!Copy) {
        Copy = I.clone();
        for (Use &Operand : Copy->operands())
          Operand = Operand->DoPHITranslation(&Outer, From);
        Copy->insertBefore(From->getTerminator()->getIterator());
      }
      Value *Folded = ConstantFoldInstruction(Copy, I.getDataLayout());
      Result->addIncoming(Folded ? Folded : Copy, From);
    }
    replaceAndErase(I, Result);
  }
}

static void mergeHeaders(BasicBlock &Outer, BasicBlock &Inner) {
  moveStepsOut(Outer, Inner);
  // A phi has one value for a block, even if two edges come from it.
  for (BasicBlock *From :
       SmallSetVector<BasicBlock *, 4>(from_range, predecessors(&Outer)))
    if (is_contained(successors(From), &Inner))
      SplitBlockPredecessors(&Outer, From, ".again");
  SmallVector<BasicBlock *> Latches(predecessors(&Inner));
  erase(Latches, &Outer);
  for (PHINode &Phi : Inner.phis()) {
    Value *First = Phi.removeIncomingValue(&Outer);
    for (BasicBlock *From : predecessors(&Outer))
      Phi.addIncoming(First->DoPHITranslation(&Outer, From), From);
  }
  for (PHINode &Phi : make_early_inc_range(Outer.phis())) {
    Phi.moveBefore(Inner.begin());
    for (BasicBlock *Latch : Latches)
      Phi.addIncoming(&Phi, Latch);
  }
  Outer.getTerminator()->eraseFromParent();
  Outer.replaceAllUsesWith(&Inner);
  Outer.eraseFromParent();
}

static bool mergeLatches(Function &F, DominatorTree &DT) {
  bool Changed = false;
  for (BasicBlock &Header : F) {
    SmallSetVector<BasicBlock *, 4> Latches;
    for (BasicBlock *From : predecessors(&Header))
      if (DT.isReachableFromEntry(From) && DT.dominates(&Header, From))
        Latches.insert(From);
    if (Latches.size() < 2)
      continue;
    SplitBlockPredecessors(&Header, Latches.getArrayRef(), ".next", &DT);
    Changed = true;
  }
  return Changed;
}

bool joinLoops(Function &F, FunctionAnalysisManager &FAM) {
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  SmallVector<BasicBlock *> Outers;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (startsBySkipping(*L, Loops) && !holdsConvergent(*L))
      Outers.push_back(L->getHeader());
  for (BasicBlock *Outer : Outers)
    mergeHeaders(*Outer, *Outer->getSingleSuccessor());

  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  if (!Outers.empty())
    DT.recalculate(F);
  return mergeLatches(F, DT) || !Outers.empty();
}

} // namespace ptxforge

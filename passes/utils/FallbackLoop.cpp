#include "passes/utils/FallbackLoop.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

bool prepareForCopy(Loop &L, LoopInfo &Loops, DominatorTree &DT) {
  if (!L.getLoopPreheader())
    InsertPreheaderForLoop(&L, &DT, &Loops, nullptr, /*PreserveLCSSA=*/false);
  formDedicatedExitBlocks(&L, &DT, &Loops, nullptr, /*PreserveLCSSA=*/false);
  return L.isLoopSimplifyForm();
}

Loop &addAlternative(Loop &L, Value *Guard, LoopInfo &Loops,
                     DominatorTree &DT) {
  assert(L.isLoopSimplifyForm() && L.isRecursivelyLCSSAForm(DT, Loops) &&
         "only the phis of its own exits may use the loop's values");
  assert(DT.dominates(Guard, L.getLoopPreheader()->getTerminator()) &&
         "the test must come before the loop");
  BasicBlock *Test = L.getLoopPreheader();
  BasicBlock *Preheader = SplitBlock(Test, Test->getTerminator(), &DT, &Loops);
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  Loop *Fallback = cloneLoopWithPreheader(Preheader, Test, &L, Copies,
                                          ".checked", &Loops, &DT, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);

  // In LCSSA form, only the exits' phis use the loop's values.
  SmallVector<BasicBlock *> Exits;
  L.getUniqueExitBlocks(Exits);
  for (BasicBlock *Exit : Exits)
    for (PHINode &Phi : Exit->phis())
      for (unsigned Index : seq(Phi.getNumIncomingValues())) {
        Value *V = Phi.getIncomingValue(Index), *Copy = Copies.lookup(V);
        if (L.contains(Phi.getIncomingBlock(Index)))
          Phi.addIncoming(
              Copy ? Copy : V,
              cast<BasicBlock>(Copies[Phi.getIncomingBlock(Index)]));
      }

  IRBuilder<> B(Test->getTerminator());
  replaceAndErase(
      *Test->getTerminator(),
      B.CreateCondBr(Guard, Preheader, Fallback->getLoopPreheader(),
                     MDBuilder(B.getContext()).createLikelyBranchWeights()));
  // What only the loop led to, now either copy does.
  SmallVector<DomTreeNode *> Beyond;
  for (BasicBlock *BB : L.blocks())
    for (DomTreeNode *Child : DT[BB]->children())
      if (!L.contains(Child->getBlock()))
        Beyond.push_back(Child);
  for (DomTreeNode *Node : Beyond)
    DT.changeImmediateDominator(Node, DT[Test]);
  return *Fallback;
}

void addFallback(Loop &L, Value *Guard, LoopInfo &Loops, DominatorTree &DT) {
  for (Loop *Part : addAlternative(L, Guard, Loops, DT).getLoopsInPreorder()) {
    addStringMetadataToLoop(Part, FallbackLoopTag.data(), 1);
    Part->setLoopAlreadyUnrolled();
  }
}

} // namespace ptxforge

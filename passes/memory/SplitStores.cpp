// An insertion sort, as `sort_unstable` is for a short array, stores each item
// where its search ended. Unrolled, that is a store through a phi of places,
// which keeps them all in local memory. So each way in gets its own store.

#include "passes/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

static PHINode *phiOfPlaces(StoreInst &Store) {
  auto *Phi = dyn_cast<PHINode>(Store.getPointerOperand()->stripPointerCasts());
  auto *Stored = dyn_cast<Instruction>(Store.getValueOperand());
  if (!Phi || Phi->getParent() != Store.getParent() || !Store.isSimple() ||
      (Stored && Stored->getParent() == Store.getParent() &&
       !isa<PHINode>(Stored)))
    return nullptr;
  return all_of(Phi->incoming_values(),
                [](Value *Place) {
                  return isa<AllocaInst>(Place->stripInBoundsConstantOffsets());
                })
             ? Phi
             : nullptr;
}

static bool splitFirstStore(BasicBlock &BB) {
  auto First = find_if(BB, [](Instruction &I) {
    return I.mayHaveSideEffects() || I.mayReadFromMemory();
  });
  auto *Store = First == BB.end() ? nullptr : dyn_cast<StoreInst>(First);
  PHINode *Places = Store ? phiOfPlaces(*Store) : nullptr;
  if (!Places)
    return false;
  for (BasicBlock *From :
       SmallSetVector<BasicBlock *, 8>(from_range, predecessors(&BB))) {
    if (!From->getSingleSuccessor())
      From = SplitBlockPredecessors(&BB, From, ".store");
    Instruction *Copy = Store->clone();
    Copy->setOperand(0, Store->getValueOperand()->DoPHITranslation(&BB, From));
    Copy->setOperand(1, Places->getIncomingValueForBlock(From));
    Copy->insertBefore(From->getTerminator()->getIterator());
  }
  Value *Pointer = Store->getPointerOperand();
  Store->eraseFromParent();
  RecursivelyDeleteTriviallyDeadInstructions(Pointer);
  return true;
}

bool splitStores(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (BasicBlock &BB : F)
    if (isa<PHINode>(BB.front()))
      Changed |= splitFirstStore(BB);
  return Changed;
}

} // namespace ptxforge

#include "passes/utils/Tail.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

BasicBlock *copyTail(const Tail &Blocks, StringRef Suffix) {
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> All;
  for (BasicBlock *BB : Blocks) {
    BasicBlock *Copy = CloneBasicBlock(BB, Copies, Suffix, BB->getParent());
    for (PHINode &Phi : Copy->phis())
      Phi.removeIncomingValueIf([&](unsigned Index) {
        return !Blocks.contains(Phi.getIncomingBlock(Index));
      });
    Copies[BB] = All.emplace_back(Copy);
  }
  remapInstructionsInBlocks(All, Copies);
  return All.front();
}

void moveOutOfTail(Value *V, const Tail &Blocks, Instruction &Place) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Blocks.contains(I->getParent()))
    return;
  for (Value *Operand : I->operands())
    moveOutOfTail(Operand, Blocks, Place);
  I->dropUBImplyingAttrsAndMetadata();
  I->moveBefore(Place.getIterator());
}

} // namespace ptxforge

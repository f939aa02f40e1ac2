#include "passes/utils/Tail.h"
#include "passes/utils/Branches.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// Tags the branch between two bodies.
static constexpr StringLiteral BodiesTag = "ptxforge.bodies";

static BasicBlock *copyTail(const Tail &Blocks, StringRef Suffix) {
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

BasicBlock &
addSecondBody(Instruction &Start, StringRef Name, StringRef CopySuffix,
              function_ref<Value *(IRBuilderBase &, const Tail &)> EmitTest) {
  BasicBlock &Head = *Start.getParent();
  SmallVector<Instruction *> Slots;
  for (Instruction &I : make_range(Start.getIterator(), Head.end()))
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  BasicBlock *Body = Head.splitBasicBlock(&Start, Name);
  IRBuilder<> B(Head.getTerminator());
  for (Instruction *Slot : Slots)
    Slot->moveBefore(B.GetInsertPoint());
  Tail Rest(from_range, ReversePostOrderTraversal<BasicBlock *>(Body));
  BasicBlock *Copy = copyTail(Rest, CopySuffix);
  Value *Test = EmitTest(B, Rest);
  replaceAndErase(
      *Head.getTerminator(),
      B.CreateCondBr(Test, Body, Copy,
                     MDBuilder(B.getContext()).createLikelyBranchWeights()));
  Head.getTerminator()->setMetadata(BodiesTag, MDNode::get(B.getContext(), {}));
  return *Copy;
}

BasicBlock &usualStart(Function &F) {
  BasicBlock *Start = &F.front();
  while (BasicBlock *Next = likelySuccessor(*Start)) {
    if (!Start->getTerminator()->hasMetadata(BodiesTag) ||
        !Next->getSinglePredecessor())
      break;
    Start = Next;
  }
  return *Start;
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

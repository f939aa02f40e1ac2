// Most kernels' panic handlers only trap, yet each bounds check calls a chain
// of functions that build a message for it, and keeps all the formatting code
// alive. A call that can do nothing but trap becomes the trap, and the work
// that only led up to it is removed.

#include "passes/IRUtils.h"
#include "passes/Passes.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

static bool isTrap(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == Intrinsic::trap;
}

/// Whether nobody could tell that \p I ran, if the thread then traps.
static bool isInvisible(const Instruction &I) {
  auto OnStack = [](const Value *Pointer) {
    return isa<AllocaInst>(getUnderlyingObject(Pointer));
  };
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple() && OnStack(Store->getPointerOperand());
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&I))
    return !Copy->isVolatile() && OnStack(Copy->getRawDest());
  if (const auto *Call = dyn_cast<CallBase>(&I); Call && Call->isConvergent())
    return false;
  return !I.mayHaveSideEffects() || isAssumeLikeIntrinsic(&I);
}

static bool onlyTraps(const Function &F) {
  auto Harmless = [](const Instruction &I) {
    return !isa<ReturnInst>(I) && (isTrap(I) || isInvisible(I));
  };
  if (F.isInterposable() || !all_of(instructions(F), Harmless))
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return BackEdges.empty();
}

static void tidy(Instruction &Trap) {
  if (!isa<UnreachableInst>(Trap.getNextNode()))
    changeToUnreachable(Trap.getNextNode());
  while (Instruction *Before = Trap.getPrevNode()) {
    if (!isInvisible(*Before) || !Before->use_empty())
      break;
    Before->eraseFromParent();
  }
}

void collapseTraps(Module &M, PassContext &) {
  Function *Trap = Intrinsic::getDeclarationIfExists(&M, Intrinsic::trap);
  if (!Trap)
    return;
  SetVector<Function *> Pending;
  for (User *U : Trap->users())
    Pending.insert(cast<Instruction>(U)->getFunction());

  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    if (!onlyTraps(*F))
      continue;
    SmallVector<WeakVH> Users(F->users());
    for (Value *User : Users) {
      auto *Call = dyn_cast_or_null<CallInst>(User);
      if (!Call || Call->getCalledOperand() != F)
        continue;
      Pending.insert(Call->getFunction());
      Instruction *New = IRBuilder<>(Call).CreateCall(Trap);
      replaceAndErase(*Call, Call->use_empty()
                                 ? nullptr
                                 : PoisonValue::get(Call->getType()));
      tidy(*New);
    }
  }
}

} // namespace ptxforge

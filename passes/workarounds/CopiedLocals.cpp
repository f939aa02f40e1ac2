// InferAddressSpaces casts a variable's address to local memory. If InstCombine
// then finds that the variable is only a copy of something constant, it puts
// the original in its place and keeps the cast, though the original may be in
// any memory. LLVM 22 does so, and no later one is known not to.
//
// So variables that take part in a copy are hidden from that inference. The
// backend makes it again, with no InstCombine after it.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// A store of an aggregate may yet become a copy.
static bool isCopy(const User *U) {
  const auto *Store = dyn_cast<StoreInst>(U);
  return Store ? Store->getValueOperand()->getType()->isAggregateType()
               : isa<MemTransferInst>(U);
}

bool hideCopiedLocals(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &Slot : instructions(F)) {
    if (!isa<AllocaInst>(Slot) || none_of(Slot.users(), isCopy))
      continue;
    Value *Hidden = IRBuilder<>(Slot.getNextNode()).CreateFreeze(&Slot);
    Slot.replaceUsesWithIf(Hidden, [&](Use &U) {
      return U.getUser() != Hidden && !isa<LifetimeIntrinsic>(U.getUser());
    });
    Changed = true;
  }
  return Changed;
}

bool showCopiedLocals(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (!isa<FreezeInst>(I))
      continue;
    // For a lifetime marker, the inference casts to local memory and back.
    Value *Cast = I.getOperand(0), *Slot = Cast->stripPointerCasts();
    if (!isa<AllocaInst>(Slot) || Slot->getType() != I.getType())
      continue;
    replaceAndErase(I, Slot);
    if (Cast != Slot)
      RecursivelyDeleteTriviallyDeadInstructions(Cast);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

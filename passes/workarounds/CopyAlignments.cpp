// MemCpyOpt has a call write its result straight to where it is copied, and
// gives that variable the alignment of the one that it replaces. It does so
// even if that is less than it has, and another call relies on more. It is
// LLVM's issue 208092.
//
// So all variables that are copied, or copied to, get one alignment first.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

/// The variables to which \p I copies and from which, where it is a copy.
static std::pair<AllocaInst *, AllocaInst *> endsOf(Instruction &I) {
  if (auto *Copy = dyn_cast<MemTransferInst>(&I))
    return {dyn_cast<AllocaInst>(Copy->getDest()),
            dyn_cast<AllocaInst>(Copy->getSource())};
  if (!isa<StoreInst>(I) || !isa<LoadInst>(I.getOperand(0)))
    return {};
  auto &Load = *cast<LoadInst>(I.getOperand(0));
  return {dyn_cast<AllocaInst>(I.getOperand(1)->stripPointerCasts()),
          dyn_cast<AllocaInst>(Load.getPointerOperand()->stripPointerCasts())};
}

bool alignCopiedLocals(Function &F, AnalysisManager<Function> &) {
  if (!LowersAlignments)
    return false;
  SmallVector<AllocaInst *> Slots;
  Align Most;
  for (Instruction &I : instructions(F)) {
    auto [To, From] = endsOf(I);
    for (AllocaInst *Slot : {To, From})
      if (Slot)
        Most = std::max(Most, Slots.emplace_back(Slot)->getAlign());
  }
  bool Changed = false;
  for (AllocaInst *Slot : Slots) {
    Changed |= Slot->getAlign() != Most;
    Slot->setAlignment(Most);
  }
  return Changed;
}

} // namespace ptxforge

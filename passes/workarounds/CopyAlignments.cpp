// MemCpyOpt has a call write its result straight to where it is copied, and
// gives that variable the alignment of the one that it replaces. It does so
// even if that is less than it has, and another call relies on more. It is
// LLVM's issue 208092.
//
// So the variables between which there are copies get one alignment first.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/EquivalenceClasses.h"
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
  EquivalenceClasses<AllocaInst *> Joined;
  for (Instruction &I : instructions(F))
    if (auto [To, From] = endsOf(I); To && From)
      Joined.unionSets(To, From);
  bool Changed = false;
  for (const auto *Class : Joined) {
    if (!Class->isLeader())
      continue;
    Align Most;
    for (AllocaInst *Slot : Joined.members(*Class))
      Most = std::max(Most, Slot->getAlign());
    for (AllocaInst *Slot : Joined.members(*Class)) {
      Changed |= Slot->getAlign() != Most;
      Slot->setAlignment(Most);
    }
  }
  return Changed;
}

} // namespace ptxforge

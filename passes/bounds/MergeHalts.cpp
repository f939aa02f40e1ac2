// Checks that fail into equal halts get one to share, so that adjacent checks
// can become one branch.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

/// The call that \p BB consists of, if it is a trap or a halt like it.
static CallInst *haltOf(BasicBlock &BB) {
  auto *Call = dyn_cast<CallInst>(&BB.front());
  if (!Call || !isa<UnreachableInst>(Call->getNextNode()) ||
      Call->cannotMerge() || BB.isEntryBlock() ||
      !all_of(Call->args(), IsaPred<ConstantData>))
    return nullptr;
  return !Call->isConvergent() || isTrap(*Call) ? Call : nullptr;
}

bool mergeHalts(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  DenseMap<Value *, CallInst *> Firsts;
  for (BasicBlock &BB : F) {
    CallInst *Halt = haltOf(BB);
    if (!Halt)
      continue;
    CallInst *First =
        Firsts.try_emplace(Halt->getCalledOperand(), Halt).first->second;
    if (First == Halt || !equal(First->args(), Halt->args()))
      continue;
    First->applyMergedLocation(First->getDebugLoc(), Halt->getDebugLoc());
    BB.replaceAllUsesWith(First->getParent());
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

// An invoke of something that cannot unwind is a call, which a GPU can make.

#include "passes/Passes.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

static void invokesToCalls(Function &F) {
  for (BasicBlock &BB : F)
    if (auto *Invoke = dyn_cast<InvokeInst>(BB.getTerminator());
        Invoke && Invoke->doesNotThrow())
      changeToCall(Invoke);
  removeUnreachableBlocks(F);
  if (none_of(F, [](BasicBlock &BB) { return BB.isEHPad(); }))
    F.setPersonalityFn(nullptr);
}

void dropNeedlessUnwinding(Module &M, PassContext &) {
  for (Function &F : M)
    if (F.hasPersonalityFn())
      invokesToCalls(F);
}

} // namespace ptxforge

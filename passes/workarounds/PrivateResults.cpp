// Where every caller is known, LLVM 22's backend stores a result with an
// alignment of its own choice, whatever the function declares. So it must also
// be left to declare it. LLVM 23's keeps to the declaration.

#include "passes/Passes.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void unalignPrivateResults(Module &M, PassContext &) {
  for (Function &F : M) {
    if (!F.hasLocalLinkage() || F.hasAddressTaken())
      continue;
    F.removeRetAttr(Attribute::StackAlignment);
    for (User *U : F.users())
      if (auto *Call = dyn_cast<CallInst>(U))
        Call->removeRetAttr(Attribute::StackAlignment);
  }
}

} // namespace ptxforge

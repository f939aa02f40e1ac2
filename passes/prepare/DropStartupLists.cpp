// Nothing runs global constructors or destructors on a GPU. diagnose-language
// refuses those that do anything; this drops the lists of the rest.

#include "passes/Passes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void dropStartupLists(Module &M, PassContext &) {
  for (StringRef Name : {"llvm.global_ctors", "llvm.global_dtors"})
    if (GlobalVariable *List = M.getNamedGlobal(Name);
        List && List->use_empty())
      List->eraseFromParent();
}

} // namespace ptxforge

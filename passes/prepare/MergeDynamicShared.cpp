// Every declaration of dynamic shared memory names the same bytes: Rust's, and
// each `extern __shared__` array of CUDA C++. LLVM takes two variables never to
// overlap, so they become one, with the greatest alignment.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void mergeDynamicShared(Module &M, PassContext &) {
  GlobalVariable *First = nullptr;
  const DataLayout &DL = M.getDataLayout();
  for (GlobalVariable &GV : make_early_inc_range(M.globals())) {
    if (!GV.isDeclaration() || !isDynamicShared(GV))
      continue;
    if (!First) {
      First = &GV;
      continue;
    }
    First->setAlignment(
        std::max(First->getPointerAlignment(DL), GV.getPointerAlignment(DL)));
    GV.replaceAllUsesWith(First);
    GV.eraseFromParent();
  }
}

} // namespace ptxforge

// Drops the attributes of functions that mean nothing on a GPU, and that the
// backend or ptxas would fail on.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void dropAttributes(Module &M, PassContext &) {
  for (Function &F : M) {
    // A GPU keeps no return address on the stack for a canary to guard.
    for (Attribute::AttrKind Kind :
         {Attribute::StackProtect, Attribute::StackProtectStrong,
          Attribute::StackProtectReq})
      if (F.hasFnAttribute(Kind))
        F.removeFnAttr(Kind);
    // ptxas refuses the two together, and the exact size says more.
    if (isKernel(F) && F.hasFnAttribute("nvvm.reqntid"))
      F.removeFnAttr("nvvm.maxntid");
  }
}

} // namespace ptxforge

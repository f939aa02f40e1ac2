// ptxas 13.0 lets a function that is declared `.noreturn` overwrite uniform
// registers, which the threads of the warp that did not call it still use. No
// version is known to be free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void dropNoReturn(Module &M, PassContext &) {
  for (Function &F : M)
    if (!F.isIntrinsic())
      F.removeFnAttr(Attribute::NoReturn);
  // A call through a pointer declares a prototype of its own.
  for (Instruction *Call : findInstructions(M, [](Instruction &I) {
         return isa<CallBase>(I) && !intrinsicOf(I);
       }))
    cast<CallBase>(Call)->removeFnAttr(Attribute::NoReturn);
}

} // namespace ptxforge

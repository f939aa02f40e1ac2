// LLVM will not make a `convergent` call depend on a new condition, but front
// ends do not always say so of inline PTX, or of a function that holds a
// barrier in another module. This spreads the mark to all of those.
//
// libdevice has the mark on inline PTX that only does arithmetic. There it
// would make every loop with a sine count as one with a barrier, so it is taken
// off. The device crate asks the same for its own, by a comment in the PTX.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void markConvergent(Module &M, PassContext &) {
  SetVector<Function *> Holders;
  for (Function &F : M) {
    bool IsMath = F.hasFnAttribute(MathLibraryAttribute);
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      if (!Call)
        continue;
      // Inline PTX, calls through pointers and what is left to nvlink may do
      // anything.
      const Function *Callee = Call->getCalledFunction();
      const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand());
      if (Asm && ((IsMath && Call->doesNotAccessMemory()) ||
                  Asm->getAsmString().ends_with("// one thread")))
        Call->setNotConvergent();
      else if (!Callee || (Callee->isDeclaration() && !Callee->isIntrinsic() &&
                           !isSuppliedByDriver(Callee->getName())))
        Call->setConvergent();
      if (Call->isConvergent())
        Holders.insert(&F);
    }
  }
  for (size_t Next = 0; Next < Holders.size(); ++Next) {
    Holders[Next]->setConvergent();
    for (User *U : Holders[Next]->users())
      if (auto *Call = dyn_cast<CallBase>(U))
        Holders.insert(Call->getFunction());
  }
}

} // namespace ptxforge

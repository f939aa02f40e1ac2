// Rust passes the place of a call to each function that may panic. Where panics
// only halt, nothing reads it, yet it would make each kernel below a new line
// of the file a miss of the cache. So a global that is passed for a parameter
// with no use becomes poison; so does a parameter that is only handed on to
// one.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isUnused(const Argument &Param) {
  const Function &F = *Param.getParent();
  return F.hasLocalLinkage() && !F.hasOptNone() && Param.use_empty() &&
         Param.getType()->isPointerTy() && !Param.hasByValAttr() &&
         !Param.hasReturnedAttr();
}

void blankUnusedArguments(Module &M, PassContext &) {
  SmallVector<Argument *> Unused;
  for (Function &F : M)
    for (Argument &Param : F.args())
      if (isUnused(Param))
        Unused.push_back(&Param);

  AttributeMask Promises = AttributeFuncs::getUBImplyingAttributes();
  bool Changed = false;
  while (!Unused.empty()) {
    Argument &Param = *Unused.pop_back_val();
    for (Use &U : Param.getParent()->uses()) {
      auto *Call = dyn_cast<CallBase>(U.getUser());
      if (!Call || !Call->isCallee(&U) || !Call->getCalledFunction())
        continue;
      Use &Passed = Call->getArgOperandUse(Param.getArgNo());
      if (!isa<GlobalVariable, Argument>(Passed))
        continue;
      auto *Outer = dyn_cast<Argument>(Passed);
      Passed.set(PoisonValue::get(Passed->getType()));
      Param.removeAttrs(Promises);
      Call->removeParamAttrs(Param.getArgNo(), Promises);
      if (Outer && isUnused(*Outer))
        Unused.push_back(Outer);
      Changed = true;
    }
  }
  if (Changed)
    dropDead(M);
}

} // namespace ptxforge

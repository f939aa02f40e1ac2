// libdevice and CUDA code ask __nvvm_reflect about the target, and guard
// instructions that not every GPU has by the answer. So the answer is folded,
// and the other branch removed, at every -O level.
//
// LLVM's own pass answers 0 for __CUDA_PREC_SQRT, which makes sqrtf inexact.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

static unsigned answer(StringRef Key, const PassContext &Ctx) {
  return StringSwitch<unsigned>(Key)
      .Case("__CUDA_ARCH", Ctx.TheTarget.gpu().number() * 10)
      .Case("__CUDA_FTZ", Ctx.Options.FlushToZero)
      .Cases({"__CUDA_PREC_SQRT", "__CUDA_PREC_DIV"}, !Ctx.Options.FastMath)
      .Default(0);
}

void foldReflect(Module &M, PassContext &Ctx) {
  SmallSetVector<Function *, 8> Changed;
  for (StringRef Name : {"__nvvm_reflect", "llvm.nvvm.reflect"}) {
    Function *Reflect = M.getFunction(Name);
    if (!Reflect)
      continue;
    SmallVector<WeakVH> Users(Reflect->users());
    for (Value *User : Users) {
      auto *Call = dyn_cast_or_null<CallInst>(User);
      if (!Call)
        continue;
      StringRef Key;
      if (Call->arg_size() != 1 || !Call->getType()->isIntegerTy(32) ||
          !Call->getArgOperand(0)->getType()->isPointerTy() ||
          !getConstantStringInfo(Call->getArgOperand(0), Key)) {
        Ctx.Diag.error("__nvvm_reflect needs a constant string" +
                       Locator(M).describe(*Call) +
                       help("pass a literal, such as \"__CUDA_ARCH\""));
        continue;
      }
      Changed.insert(Call->getFunction());
      WeakVH Remains(Call);
      replaceAndRecursivelySimplify(
          Call, ConstantInt::get(Call->getType(), answer(Key, Ctx)));
      if (Remains)
        Call->eraseFromParent();
    }
  }
  // This also folds the branches on constants.
  for (Function *F : Changed)
    removeUnreachableBlocks(*F);
}

} // namespace ptxforge

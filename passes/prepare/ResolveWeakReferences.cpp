// A weak reference that nothing defines becomes a null pointer, unless nvlink
// or the CUDA driver may yet define it.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void resolveWeakReferences(Module &M, PassContext &Ctx) {
  for (GlobalValue &GV : M.global_values()) {
    if (!GV.hasExternalWeakLinkage() || GV.use_empty() || isDynamicShared(GV) ||
        GV.getName().starts_with("llvm."))
      continue;
    if (Ctx.Options.AllowUndefined ||
        (isa<Function>(GV) && isSuppliedByDriver(GV.getName())))
      GV.setLinkage(GlobalValue::ExternalLinkage);
    else
      GV.replaceAllUsesWith(Constant::getNullValue(GV.getType()));
  }
}

} // namespace ptxforge

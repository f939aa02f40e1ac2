// A PTX module is a whole program, so only the roots need to keep a name, a
// signature or a body.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void internalize(Module &M, const StringSet<> &Roots,
                 const PassOptions &Options) {
  for (GlobalValue &GV : M.global_values()) {
    GV.setVisibility(GlobalValue::DefaultVisibility);
    GV.setDLLStorageClass(GlobalValue::DefaultStorageClass);
    if (GV.isDeclaration() || GV.hasLocalLinkage() || isLLVMList(GV))
      continue;
    if (!Roots.contains(GV.getName()))
      GV.setLinkage(GlobalValue::InternalLinkage);
    else if (!Options.AllowUndefined || !GV.isWeakForLinker())
      GV.setLinkage(GlobalValue::ExternalLinkage);
    else // nvlink may yet see another definition.
      GV.setLinkage(GlobalValue::getWeakLinkage(GV.hasLinkOnceODRLinkage() ||
                                                GV.hasWeakODRLinkage()));
  }
}

} // namespace ptxforge

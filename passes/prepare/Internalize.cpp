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

void dropDead(Module &M) {
  // Not GlobalDCE, which recurses through constants and builds a graph of them.
  SetVector<GlobalValue *> Live;
  for (GlobalValue &GV : M.global_values())
    if (!GV.isDeclaration() && !GV.isDiscardableIfUnused())
      Live.insert(&GV);
  for (size_t Next = 0; Next < Live.size(); ++Next)
    Live.insert_range(referencesOf(*Live[Next]));

  SmallVector<GlobalValue *> Dead;
  for (GlobalValue &GV : M.global_values()) {
    if (Live.contains(&GV))
      continue;
    Dead.push_back(&GV);
    if (auto *F = dyn_cast<Function>(&GV))
      F->dropAllReferences();
    else
      GV.dropAllReferences();
  }
  for (GlobalValue *GV : Dead) {
    GV->removeDeadConstantUsers();
    GV->eraseFromParent();
  }
}

} // namespace ptxforge

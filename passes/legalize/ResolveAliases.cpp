// PTX has aliases only for device functions, and only from some versions on.
// Inside the module an alias is simply replaced by what it names. An exported
// one must also exist by name: it gives its name to an internal object, or
// gets a copy of an exported one.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// An object to carry the name of \p Alias, or null if there can be none.
static GlobalObject *standIn(GlobalAlias &Alias) {
  auto *Object =
      dyn_cast<GlobalObject>(Alias.getAliasee()->stripPointerCastsAndAliases());
  if (!Object || Object->isDeclaration())
    return nullptr;
  if (Object->hasLocalLinkage())
    return Object;
  if (auto *F = dyn_cast<Function>(Object)) {
    ValueToValueMapTy Map;
    return CloneFunction(F, Map);
  }
  auto *Variable = dyn_cast<GlobalVariable>(Object);
  if (!Variable || !Variable->isConstant() ||
      Variable->isExternallyInitialized())
    return nullptr;
  auto *Copy = new GlobalVariable(
      *Alias.getParent(), Variable->getValueType(), true, Alias.getLinkage(),
      Variable->getInitializer(), "", nullptr, GlobalValue::NotThreadLocal,
      Variable->getAddressSpace());
  Copy->copyAttributesFrom(Variable);
  return Copy;
}

void resolveAliases(Module &M, PassContext &Ctx) {
  for (GlobalAlias &Alias : make_early_inc_range(M.aliases())) {
    if (!Alias.hasLocalLinkage()) {
      if (GlobalObject *Object = standIn(Alias)) {
        Object->takeName(&Alias);
        Object->setLinkage(Alias.getLinkage());
      } else {
        Ctx.Diag.warn("alias " + nameAndFile(Alias) +
                      " is not exported: PTX has no second names for data" +
                      help("device code can use it; have the host look up the "
                           "variable that it is part of"));
      }
    }
    Alias.replaceAllUsesWith(Alias.getAliasee());
    Alias.eraseFromParent();
  }
}

} // namespace ptxforge

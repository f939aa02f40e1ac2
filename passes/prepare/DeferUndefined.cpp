// Rust code may call an undefined function where it counts on the optimizer to
// remove the call: to assert something of a constant, or that it cannot panic.
// rustc leaves that to the link, so such a function is an error only if a call
// is left afterwards. Its callers are noted now, before they are inlined.

#include "passes/Passes.h"
#include "passes/utils/Locator.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isInRust(const User *U) {
  const auto *I = dyn_cast<Instruction>(U);
  return I && I->getFunction()->hasFnAttribute(RustAttribute);
}

void deferUndefined(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes() || Ctx.Options.AllowUndefined)
    return;
  Locator Where(M);
  for (Function &F : M)
    if (F.isDeclaration() && !F.isIntrinsic() && !F.use_empty() &&
        !isSuppliedByDriver(F.getName()) && all_of(F.users(), isInRust))
      F.addFnAttr(DeferredAttribute, Where.describeUsers(F));
}

} // namespace ptxforge

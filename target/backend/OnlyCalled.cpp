// For each argument of each call, the backend asks whether the address of the
// callee is taken, and goes through all its calls to find out. At -O0 a small
// function has thousands. So the answer is noted once, and the link puts a
// function that reads it in front of Function::hasAddressTaken.

#include "target/backend/OnlyCalled.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral OnlyCalledAttribute = "ptxforge-only-called";
static constexpr unsigned ManyCalls = 16;

void markOnlyCalled(Module &M) {
  // With no kind of use ignored, so that the answer holds for any question.
  for (Function &F : M)
    if (F.hasLocalLinkage() && F.hasNUsesOrMore(ManyCalls) &&
        !F.hasAddressTaken(nullptr, false, false, false, false, false))
      F.addFnAttr(OnlyCalledAttribute);
}

#define HAS_ADDRESS_TAKEN                                                      \
  "_ZNK4llvm8Function15hasAddressTakenEPPKNS_4UserEbbbbb"
bool searchUses(const Function *, const User **, bool, bool, bool, bool,
                bool) asm("__real_" HAS_ADDRESS_TAKEN);
// NOLINTNEXTLINE(misc-use-internal-linkage)
bool isAddressTaken(const Function *, const User **, bool, bool, bool, bool,
                    bool) asm("__wrap_" HAS_ADDRESS_TAKEN);

bool isAddressTaken(const Function *F, const User **Offender, bool NoCallbacks,
                    bool NoAssumes, bool NoLists, bool NoAttached,
                    bool NoCasts) {
  return !F->hasFnAttribute(OnlyCalledAttribute) &&
         searchUses(F, Offender, NoCallbacks, NoAssumes, NoLists, NoAttached,
                    NoCasts);
}

} // namespace ptxforge

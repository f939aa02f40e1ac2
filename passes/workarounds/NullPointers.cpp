// Where a pointer is either null or points to shared, local or constant memory,
// LLVM's InferAddressSpaces casts the null to that space, and any other fixed
// address too. PTX converts such a pointer by an offset, and cuts it short: it
// comes back as another address, and may equal that of a variable. And where
// a pointer is computed from generic constants alone, the pass takes it to be
// in whatever space it meets, and crashes. No version is known to be free of
// this.
//
// Inference does not look through a freeze. Later passes remove it, so it is
// added before each run: the optimizer's and the backend's.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool freezeNulls(Function &F, Inference When) {
  // A phi that names a block twice must have one value for it.
  SmallDenseMap<Value *, Value *> Frozen;
  for (Use *Null : findExposedNulls(F, When)) {
    Value *&Hidden = Frozen[*Null];
    if (!Hidden)
      Hidden = new FreezeInst(*Null, "", F.front().getFirstInsertionPt());
    Null->set(Hidden);
  }
  return !Frozen.empty();
}

bool hideNulls(Function &F, AnalysisManager<Function> &) {
  return freezeNulls(F, Inference::InOptimizer);
}

void hideNullsAgain(Module &M, PassContext &Ctx) {
  if (Ctx.Options.optimizes())
    for (Function &F : M)
      freezeNulls(F, Inference::InBackend);
}

} // namespace ptxforge

// Where a load of 128 bytes or more has a store as its only use, LLVM's backend
// replaces both by a copy at the place of the store, whatever has been written
// in between. No version is known to be free of this.
//
// expose-copies has taken the loads that are only stored. But the backend's own
// passes may remove the other uses of a load, so each gets one that stays.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

void keepWideLoads(Module &M, PassContext &) {
  for (Instruction *Load : findInstructions(M, isWideLoad))
    if (!all_of(Load->users(), IsaPred<ExtractElementInst, ExtractValueInst>))
      IRBuilder<>(Load->getNextNode())
          .CreateIntrinsic(Intrinsic::fake_use, Load);
}

} // namespace ptxforge

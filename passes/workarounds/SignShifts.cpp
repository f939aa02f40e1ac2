// LLVM 22's backend turns the sign extension of `shl nsw x, n` into a widening
// multiplication by 1 << n, which is negative if n reaches the sign bit. LLVM
// 23 does not.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Instruction.h"

using namespace llvm;

namespace ptxforge {

void dropSignShiftFlags(Module &M, PassContext &) {
  for (Instruction *Shift : findInstructions(M, shiftsIntoSign))
    Shift->setHasNoSignedWrap(false);
}

} // namespace ptxforge

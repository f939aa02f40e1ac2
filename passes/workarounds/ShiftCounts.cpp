// PTX's shifts give 0 for a count that is too large, so LLVM 22's backend drops
// the test from `n < 64 ? x << n : 0`. It does so even if n has 64 bits, of
// which the instruction takes 32. LLVM 23 does not.
//
// A count that is too large gives poison, so it may be masked, and is then no
// longer the number that was tested.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstrTypes.h"

using namespace llvm;

namespace ptxforge {

void maskShiftCounts(Module &M, PassContext &) {
  for (Instruction *Shift : findInstructions(M, hasWideShiftCount)) {
    uint64_t Mask = PowerOf2Ceil(Shift->getType()->getScalarSizeInBits()) - 1;
    Shift->setOperand(
        1, BinaryOperator::CreateAnd(Shift->getOperand(1),
                                     ConstantInt::get(Shift->getType(), Mask),
                                     "", Shift->getIterator()));
  }
}

} // namespace ptxforge

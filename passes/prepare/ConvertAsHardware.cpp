// C++ gives no value to a float that does not fit the integer it is converted
// to, so LLVM deletes the code after `int best = INFINITY`. Under nvcc it is
// the value of `cvt`, which saturates at 32 or 64 bits; a narrower integer
// takes the low bits of that. Clang has been asked to write saturating
// conversions.

#include "passes/prepare/Frontends.h"
#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

void convertAsHardware(Module &M) {
  for (Instruction *I : findInstructions(M, isSaturatingConversion)) {
    IRBuilder<> B(I);
    if (Value *Whole = emitCvt(B, *I))
      replaceAndErase(*I, B.CreateTrunc(Whole, I->getType()));
  }
}

} // namespace ptxforge

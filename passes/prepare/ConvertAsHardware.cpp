// C++ gives no value to a float that does not fit the integer it is converted
// to, so LLVM deletes the code after `int best = INFINITY`. Under nvcc it is
// the value of `cvt`, which saturates at 32 or 64 bits; a narrower integer
// takes the low bits of that. Clang has been asked to write saturating
// conversions.

#include "passes/prepare/Frontends.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static void convertWithCvt(Instruction &I, bool IsSigned) {
  using namespace Intrinsic;
  // By whether the float is a double, the integer has 64 bits, and has a sign.
  static constexpr ID Conversions[2][2][2] = {
      {{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
      {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  Value *X = I.getOperand(0);
  unsigned From = X->getType()->getScalarSizeInBits(),
           To = I.getType()->getScalarSizeInBits();
  if (I.getType()->isVectorTy() || From > 64 || To > 64)
    return;
  IRBuilder<> B(&I);
  if (From < 32)
    X = B.CreateFPExt(X, B.getFloatTy());
  Value *Whole =
      B.CreateIntrinsic(Conversions[From > 32][To > 32][IsSigned], {X});
  replaceAndErase(I, B.CreateTrunc(Whole, I.getType()));
}

void convertAsHardware(Module &M) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      if (Intrinsic::ID Id = intrinsicOf(I);
          Id == Intrinsic::fptosi_sat || Id == Intrinsic::fptoui_sat)
        convertWithCvt(I, Id == Intrinsic::fptosi_sat);
}

} // namespace ptxforge

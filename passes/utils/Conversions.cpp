#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"

using namespace llvm;

namespace ptxforge {

bool isSaturatingConversion(const Instruction &I) {
  return intrinsicOf(I) == Intrinsic::fptosi_sat ||
         intrinsicOf(I) == Intrinsic::fptoui_sat;
}

Value *emitCvt(IRBuilderBase &B, Instruction &Conversion) {
  using namespace Intrinsic;
  // By whether the float is a double, the integer has 64 bits, and has a sign.
  static constexpr ID Kinds[2][2][2] = {
      {{nvvm_f2ui_rz, nvvm_f2i_rz}, {nvvm_f2ull_rz, nvvm_f2ll_rz}},
      {{nvvm_d2ui_rz, nvvm_d2i_rz}, {nvvm_d2ull_rz, nvvm_d2ll_rz}}};
  Value *X = Conversion.getOperand(0);
  unsigned From = X->getType()->getScalarSizeInBits(),
           To = Conversion.getType()->getScalarSizeInBits();
  if (Conversion.getType()->isVectorTy() || From > 64 || To > 64)
    return nullptr;
  if (From < 32)
    X = B.CreateFPExt(X, B.getFloatTy());
  return B.CreateIntrinsic(
      Kinds[From > 32][To > 32][intrinsicOf(Conversion) == fptosi_sat], {X});
}

} // namespace ptxforge

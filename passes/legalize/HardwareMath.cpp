#include "passes/legalize/HardwareMath.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static Intrinsic::ID exactOperation(StringRef Name) {
  return StringSwitch<Intrinsic::ID>(Name)
      .Case("ceil", Intrinsic::ceil)
      .Case("floor", Intrinsic::floor)
      .Case("fma", Intrinsic::fma)
      .Case("rint", Intrinsic::rint)
      .Case("round", Intrinsic::round)
      .Case("roundeven", Intrinsic::roundeven)
      .Case("sqrt", Intrinsic::sqrt)
      .Case("trunc", Intrinsic::trunc)
      .Default(Intrinsic::not_intrinsic);
}

bool isExactInHardware(StringRef Operation) {
  return exactOperation(Operation) != Intrinsic::not_intrinsic;
}

Value *emitInHardware(StringRef Operation, CallInst &Call, IRBuilderBase &B) {
  Type *T = Call.getType();
  SmallVector<Value *> Args(Call.args());
  if (Intrinsic::ID ID = exactOperation(Operation))
    return T->isFloatingPointTy() &&
                   Call.getFunctionType() ==
                       Intrinsic::getType(B.getContext(), ID, T)
               ? B.CreateIntrinsic(T, ID, Args)
               : nullptr;
  if (!is_contained({"f16", "bf16"}, Operation) || Args.size() != 1 ||
      T->isVoidTy())
    return nullptr;
  Type *Half = Operation == "bf16" ? B.getBFloatTy() : B.getHalfTy();
  return T->isIntegerTy()
             ? B.CreateBitCast(B.CreateFPTrunc(Args.front(), Half), T)
             : B.CreateFPExt(B.CreateBitCast(Args.front(), Half), T);
}

} // namespace ptxforge

// What the CUDA driver supplies, such as malloc, can be called but has no
// address. Code that takes its address gets that of a wrapper.

#include "passes/Passes.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static void wrapIfAddressTaken(Function &Supplied) {
  auto TakesAddress = [](const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  };
  Supplied.removeDeadConstantUsers();
  if (none_of(Supplied.uses(), TakesAddress))
    return;
  Function *Wrapper =
      Function::Create(Supplied.getFunctionType(), GlobalValue::InternalLinkage,
                       Supplied.getName() + ".llvm.", Supplied.getParent());
  Supplied.replaceUsesWithIf(Wrapper, TakesAddress);
  IRBuilder<> B(BasicBlock::Create(Wrapper->getContext(), "", Wrapper));
  Value *Result = B.CreateCall(
      &Supplied, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
  B.Insert(ReturnInst::Create(
      B.getContext(), Result->getType()->isVoidTy() ? nullptr : Result));
}

void wrapDriverFunctions(Module &M, PassContext &) {
  for (Function &F : M)
    if (F.isDeclaration() && isSuppliedByDriver(F.getName()))
      wrapIfAddressTaken(F);
}

} // namespace ptxforge

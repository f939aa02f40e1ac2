// A PTX entry can be launched but not called. Device code that refers to a
// kernel gets a device function with the same body instead.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// With dynamic parallelism, a kernel's address is what device code launches.
static bool launchesKernels(const Module &M) {
  return any_of(M, [](const Function &F) {
    return F.isDeclaration() && (F.getName().contains("cudaLaunchDevice") ||
                                 F.getName().contains("GetParameterBuffer") ||
                                 F.getName().starts_with("__cudaCDP"));
  });
}

static Function *cloneAsDeviceFunction(Function &Kernel) {
  ValueToValueMapTy Map;
  Function *Body = CloneFunction(&Kernel, Map);
  Body->setName(Kernel.getName() + ".llvm.body");
  Body->setLinkage(GlobalValue::InternalLinkage);
  Body->setCallingConv(CallingConv::C);
  Body->setSection("");
  for (Attribute A : Kernel.getAttributes().getFnAttrs())
    if (A.isStringAttribute() && A.getKindAsString().starts_with("nvvm."))
      Body->removeFnAttr(A.getKindAsString());
  for (unsigned Index : seq<unsigned>(Body->arg_size()))
    Body->removeParamAttr(Index, "nvvm.grid_constant");
  return Body;
}

void splitCalledKernels(Module &M, PassContext &) {
  bool Launches = launchesKernels(M);
  auto NeedsBody = [&](const Use &U) {
    if (auto *Call = dyn_cast<CallBase>(U.getUser());
        Call && Call->isCallee(&U))
      return true;
    auto IsList = [](const User *Owner) {
      return isa<GlobalValue>(Owner) && isLLVMList(*cast<GlobalValue>(Owner));
    };
    return !Launches &&
           !(isa<Constant>(U.getUser()) && !isa<GlobalValue>(U.getUser()) &&
             all_of(U.getUser()->users(), IsList));
  };
  SmallVector<Function *> Kernels;
  for (Function &F : M)
    if (isKernel(F) && !F.isDeclaration() && any_of(F.uses(), NeedsBody))
      Kernels.push_back(&F);
  for (Function *Kernel : Kernels)
    Kernel->replaceUsesWithIf(cloneAsDeviceFunction(*Kernel), NeedsBody);

  if (Kernels.empty())
    return;
  for (Instruction *Call :
       findInstructions(M, [](Instruction &I) { return isa<CallBase>(I); }))
    if (cast<CallBase>(Call)->getCallingConv() == CallingConv::PTX_Kernel)
      cast<CallBase>(Call)->setCallingConv(CallingConv::C);
}

} // namespace ptxforge

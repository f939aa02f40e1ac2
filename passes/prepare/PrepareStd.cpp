// Fits the bitcode of std, and of the system under it, to a GPU, where its
// source cannot be asked to.
//
// Its locks and counters are the device's own, so their atomics need no wider
// scope. Its handlers of panics and of failed allocations give up rustc's
// names, since connect-std chooses the handlers for each kernel; setting a
// panic hook brings the first back. And two functions that the borrowed layer
// leaves unfit are handed to the system.

#include "passes/prepare/Frontends.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "passes/utils/StdNames.h"
#include "support/Demangle.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ptxforge {

static void handOver(Function &F, StringRef Successor) {
  GlobalValue::LinkageTypes Linkage = F.getLinkage();
  F.deleteBody();
  F.setLinkage(Linkage);
  F.setAttributes({});
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  Value *Result = B.CreateCall(
      F.getParent()->getOrInsertFunction(Successor, F.getFunctionType()));
  B.CreateRet(F.getReturnType()->isVoidTy() ? nullptr : Result);
}

static void callFirst(Function &F, StringRef Callee) {
  IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
  B.CreateCall(F.getParent()->getOrInsertFunction(Callee, B.getVoidTy()));
}

void prepareStd(Module &M) {
  // std keeps a panic alive for debuggers, and with it all that a panic needs.
  removeFromUsedLists(M, [](Constant *Listed) {
    return isMangledRust(Listed->stripPointerCasts()->getName());
  });
  auto IsNamed = [](const GlobalValue &GV) {
    return !GV.isDeclaration() && !GV.hasLocalLinkage() && !isLLVMList(GV) &&
           !isMangledRust(GV.getName());
  };
  for (GlobalVariable &GV : make_filter_range(M.globals(), IsNamed))
    GV.addAttribute(std_name::OwnAttribute);
  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (IsNamed(F))
      F.addFnAttr(std_name::OwnAttribute);
    narrowToDevice(F);
    std::string Name = displayName(F.getName());
    if (isRustHook(F.getName(), std_name::RustPanic))
      F.setName(std_name::StdPanic);
    else if (isRustHook(F.getName(), std_name::RustOutOfMemory))
      F.setLinkage(GlobalValue::InternalLinkage);
    // Each is an atomic in every ordering, until its caller says which.
    else if (StringRef(Name).ltrim('<').starts_with("moto_rt::futex::Futex"))
      F.addFnAttr(Attribute::AlwaysInline);
    else if (Name == "std::panicking::set_hook")
      callFirst(F, std_name::UseStdPanic);
    else if (Name == "std::process::abort")
      handOver(F, std_name::Abort);
    else if (Name == "std::process::id")
      handOver(F, std_name::ProcessId);
  }
}

} // namespace ptxforge

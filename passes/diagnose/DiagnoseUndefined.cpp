// Reports each live symbol that nothing defines, with who needs it.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isQuadRoutine(const GlobalValue &GV) {
  StringRef Name = GV.getName();
  return isa<Function>(GV) &&
         (Name.ends_with("f128") ||
          (Name.starts_with("__") && Name.contains("tf"))) &&
         any_of(GV.getValueType()->subtypes(),
                [](Type *T) { return T->isFP128Ty(); });
}

/// CUDA's headers rename the functions of the device runtime so.
static bool isOfDeviceRuntime(StringRef Name) {
  return Name.starts_with("__cudaCDP") ||
         Name.starts_with("cudaLaunchDevice") ||
         Name.starts_with("cudaGetParameterBuffer");
}

static StringRef remedy(StringRef Name) {
  if (Name.starts_with("__nv_"))
    return "it is part of libdevice: install the CUDA toolkit, or name its "
           "folder with --cuda-path";
  if (isMathFunction(Name))
    return "math comes from the CUDA toolkit's libdevice (see --cuda-path and "
           "--math), or else from Rust's compiler_builtins among the inputs";
  return "define it in one of the inputs, or pass --allow-undefined to leave "
         "it to nvlink";
}

static void reportUndefined(Module &M, PassContext &Ctx, bool MayDefer) {
  Locator Where(M);
  auto Users = [&](const GlobalValue &GV) {
    return isDeferred(GV) ? cast<Function>(GV)
                                .getFnAttribute(DeferredAttribute)
                                .getValueAsString()
                                .str()
                          : Where.describeUsers(GV);
  };
  bool Launches = any_of(M, [](const Function &F) {
    return F.isDeclaration() && !F.use_empty() &&
           isOfDeviceRuntime(F.getName()) &&
           F.getName().contains("LaunchDevice");
  });
  for (GlobalValue &GV : M.global_values()) {
    StringRef Name = GV.getName();
    if (!GV.isDeclaration() || GV.use_empty() || isDynamicShared(GV) ||
        (MayDefer && isDeferred(GV)))
      continue;
    if (auto *F = dyn_cast<Function>(&GV); F && F->isIntrinsic()) {
      if (!F->getIntrinsicID())
        Ctx.Diag.error("unknown intrinsic: " + printable(Name) + Users(GV) +
                       help("LLVM " + Twine(LLVM_VERSION_MAJOR) +
                            " has none of that name: check the spelling, or "
                            "write the instruction as inline PTX"));
    } else if (Ctx.Options.AllowUndefined ||
               (isa<Function>(GV) && isSuppliedByDriver(Name))) {
      continue;
    } else if (isOfDeviceRuntime(Name)) {
      // A launch calls two of them, of which one tells enough.
      if (!Name.contains("GetParameterBuffer") || !Launches)
        Ctx.Diag.error((Name.contains("LaunchDevice")
                            ? "launching a kernel from device code"
                            : "calling " + printable(Name) +
                                  ", of CUDA's device runtime,") +
                       " is not supported" + Users(GV) +
                       help("do it from the host"));
    } else if (isQuadRoutine(GV)) {
      Ctx.Diag.error("f128 arithmetic has no runtime on the GPU: nothing "
                     "defines " +
                     printable(Name) + Users(GV) +
                     help("compute in f64, or link a soft-float library that "
                          "defines it"));
    } else {
      Ctx.Diag.error("undefined symbol: " + displayName(Name) + Users(GV) +
                     help(remedy(Name)));
    }
  }
}

void diagnoseUndefined(Module &M, PassContext &Ctx) {
  reportUndefined(M, Ctx, /*MayDefer=*/true);
}

void diagnoseStillUndefined(Module &M, PassContext &Ctx) {
  reportUndefined(M, Ctx, /*MayDefer=*/false);
}

} // namespace ptxforge

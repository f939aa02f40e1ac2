// Reports features of a language that no GPU has. This runs before the
// optimizer, so the verdict is the same at every -O level.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "support/Demangle.h"
#include "target/backend/Compat.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

static bool isForeignType(const Type *T) {
  return T->isScalableTy() || T->isX86_AMXTy() ||
         T->getScalarType()->isX86_FP80Ty() ||
         T->getScalarType()->isPPC_FP128Ty();
}

static std::optional<unsigned> foreignSpace(const Instruction &I) {
  using namespace NVPTXAS;
  if (!isa<LoadInst, StoreInst, AddrSpaceCastInst>(I) && !I.isAtomic())
    return std::nullopt;
  auto Foreign = [](const Value *V) -> std::optional<unsigned> {
    const auto *T = dyn_cast<PointerType>(V->getType());
    if (!T ||
        is_contained<unsigned>(
            {ADDRESS_SPACE_GENERIC, ADDRESS_SPACE_GLOBAL, ADDRESS_SPACE_SHARED,
             ADDRESS_SPACE_CONST, ADDRESS_SPACE_LOCAL,
             ADDRESS_SPACE_SHARED_CLUSTER, ParamAddressSpace},
            T->getAddressSpace()))
      return std::nullopt;
    return T->getAddressSpace();
  };
  if (isa<AddrSpaceCastInst>(I) && Foreign(&I))
    return Foreign(&I);
  return isa<FenceInst>(I) ? std::nullopt
                           : Foreign(I.getOperand(isa<StoreInst>(I)));
}

namespace {
struct Fault {
  std::string What;
  StringRef Remedy;
};
} // namespace

static std::optional<Fault> faultOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  StringRef Callee = Call ? Call->getCalledOperand()->getName() : "";
  if (isa<InvokeInst, ResumeInst>(I) || Callee == "__cxa_throw" ||
      Callee == "_Unwind_RaiseException")
    return Fault{"unwinding is not possible on a GPU",
                 "build Rust with -Cpanic=abort and C++ with -fno-exceptions"};
  if (isa<IndirectBrInst, CallBrInst>(I) || I.getParent()->hasAddressTaken())
    return Fault{"a jump to a computed label is not possible in PTX",
                 "use a switch"};
  if (Call && Call->isMustTailCall())
    return Fault{"a guaranteed tail call is not possible in PTX",
                 "use a loop, or an ordinary call"};
  if (const auto *Rmw = dyn_cast<AtomicRMWInst>(&I);
      Rmw && Rmw->isFloatingPointOperation() && I.getType()->isFP128Ty())
    return Fault{"atomic arithmetic on f128 is not possible on a GPU",
                 "use a compare-exchange loop"};
  if (std::optional<unsigned> Space = foreignSpace(I))
    return Fault{"address space " + std::to_string(*Space) +
                     " does not exist on a GPU",
                 "use 1 for global, 3 for shared or 4 for constant memory"};
  Type *T =
      isa<CallBase>(I) || I.getNumOperands() == 0 || isForeignType(I.getType())
          ? I.getType()
          : I.getOperand(0)->getType();
  if (isForeignType(T))
    return Fault{"the type " + typeName(T) + " does not exist on a GPU",
                 "use double, or a vector of fixed length"};
  return std::nullopt;
}

static void diagnoseStartupList(GlobalVariable &List, StringRef Kind,
                                Diagnostics &Diag) {
  for (GlobalValue *GV : referencesOf(List)) {
    auto *F = dyn_cast<Function>(GV);
    if (F && (F->empty() || !isa<ReturnInst>(F->front().front())))
      Diag.error("nothing would run the global " + Kind + " " +
                 nameAndFile(*F) +
                 help("give the variable a constant initializer, or do the "
                      "work in a kernel that the host launches"));
  }
}

static void diagnoseStatic(GlobalVariable &GV, Diagnostics &Diag) {
  StringRef Name = GV.getName(), Section = GV.getSection();
  if (Name == "llvm.global_ctors" || Section.starts_with(".init_array") ||
      Section.starts_with(".ctors"))
    diagnoseStartupList(GV, "constructor", Diag);
  if (Name == "llvm.global_dtors" || Section.starts_with(".fini_array") ||
      Section.starts_with(".dtors"))
    diagnoseStartupList(GV, "destructor", Diag);
}

void diagnoseLanguage(Module &M, PassContext &Ctx) {
  Locator Where(M);
  for (GlobalVariable &GV : M.globals())
    diagnoseStatic(GV, Ctx.Diag);
  for (GlobalIFunc &IFunc : M.ifuncs())
    Ctx.Diag.error("ifunc " + displayName(IFunc.getName()) +
                   " is not possible on a GPU" + Where.describeUsers(IFunc) +
                   help("call one implementation directly"));
  for (Function &F : M) {
    if (isKernel(F) && (!F.getReturnType()->isVoidTy() || F.isVarArg()) &&
        !F.getReturnType()->isEmptyTy())
      Ctx.Diag.error(nameAndFile(F) +
                     (F.isVarArg() ? " is variadic" : " returns a value") +
                     help("pass what it needs and gives through pointers"));
    // One error a function is enough.
    for (Instruction &I : instructions(F)) {
      if (std::optional<Fault> Found = faultOf(I)) {
        Ctx.Diag.error(Found->What + Where.describe(I) + help(Found->Remedy));
        break;
      }
    }
  }
}

} // namespace ptxforge

// Rust cannot name an address space, but it can name a section. A static in
// ".shared" moves to shared memory and one in ".const" to constant memory; one
// reserved extern name stands for dynamic shared memory. Code keeps its generic
// pointers, which the optimizer later narrows.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Demangle.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

static constexpr StringLiteral DynamicShared = "__ptxforge_dynamic_shared";

static bool isUndefined(const Constant *C) {
  if (isa<UndefValue>(C) || C->getType()->isEmptyTy())
    return true;
  return isa<ConstantAggregate>(C) && all_of(C->operands(), [](const Use &U) {
           return isUndefined(cast<Constant>(U));
         });
}

static bool isIn(const GlobalVariable &GV, StringRef Section) {
  StringRef Name = GV.getSection();
  return GV.getAddressSpace() == ADDRESS_SPACE_GENERIC &&
         Name.consume_front(Section) && (Name.empty() || Name.front() == '.');
}

static void diagnoseShared(GlobalVariable &GV, bool FromSection,
                           Diagnostics &Diag) {
  auto Refuse = [&](StringRef Fault, StringRef Remedy) {
    Diag.error("shared variable " + displayName(GV.getName()) + " " + Fault +
               note("defined as " + nameAndFile(GV)) +
               Locator(*GV.getParent()).describeUsers(GV) + help(Remedy));
  };
  if (FromSection && GV.getValueType()->isEmptyTy())
    Refuse("is empty", "give it a size; for a size chosen at launch, declare "
                       "the extern static __ptxforge_dynamic_shared");
  else if (!isUndefined(GV.getInitializer()))
    Refuse("has an initializer, but shared memory starts undefined",
           "leave it uninitialized (in Rust, MaybeUninit::uninit()), and fill "
           "it in the kernel");
  else if (FromSection && GV.isConstant())
    Refuse("is immutable, so rustc assumes that it never changes",
           "make it a static mut, or wrap it in an UnsafeCell");
  GV.setInitializer(UndefValue::get(GV.getValueType()));
}

/// `#[used]` keeps rustc's optimizer from making a shared variable private to
/// each thread. It asks nothing of the link.
static void releaseShared(Module &M) {
  auto IsShared = [](const Constant *C) {
    const auto *GV = dyn_cast<GlobalVariable>(C->stripPointerCasts());
    return GV && isIn(*GV, ".shared") && isMangledRust(GV->getName());
  };
  removeFromUsedLists(M, IsShared);
  for (GlobalVariable &GV : M.globals())
    if (GV.hasInitializer() && IsShared(&GV))
      GV.setLinkage(GlobalValue::InternalLinkage);
}

void placeSections(Module &M, PassContext &Ctx) {
  if (any_of(M.globals(),
             [](GlobalVariable &GV) { return isIn(GV, ".shared"); }))
    releaseShared(M);
  for (GlobalVariable &Original : make_early_inc_range(M.globals())) {
    GlobalVariable *GV = &Original;
    bool Shared = isIn(*GV, ".shared");
    if (GV->getName() == DynamicShared && GV->isDeclaration()) {
      GV = moveToAddressSpace(*GV, ADDRESS_SPACE_SHARED);
      GV->replaceInitializer(
          UndefValue::get(ArrayType::get(Type::getInt8Ty(M.getContext()), 0)));
      GV->setInitializer(nullptr);
      GV->setConstant(false);
      GV->setAlignment(std::max(Align(16), GV->getAlign().valueOrOne()));
    } else if (Shared) {
      GV = moveToAddressSpace(*GV, ADDRESS_SPACE_SHARED);
    } else if (isIn(*GV, ".const")) {
      GV = moveToAddressSpace(*GV, ADDRESS_SPACE_CONST);
      if (!GV->isConstant() && !GV->hasLocalLinkage())
        GV->setExternallyInitialized(true);
    }
    if (GV->getAddressSpace() == ADDRESS_SPACE_SHARED && GV->hasInitializer())
      diagnoseShared(*GV, Shared, Ctx.Diag);
    // PTX has no sections, and to the optimizer one means "do not touch".
    if (!isLLVMList(*GV))
      GV->setSection("");
  }
}

} // namespace ptxforge

// Code reaches a variable in shared or constant memory through a cast, and LLVM
// learns nothing through that: not that the pointer is not null, nor how far
// apart two such pointers are. A slice iterator needs both, to find its end and
// its length. So while iterators are taken apart, the variable itself stands
// in the generic space. It goes back before address spaces are inferred.

#include "passes/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

/// Its value is the address space that the variable belongs in.
static constexpr StringLiteral HomeAttribute = "ptxforge-home";

/// The cast of \p GV to the generic space, if nothing else uses it.
static ConstantExpr *onlyCast(GlobalVariable &GV) {
  GV.removeDeadConstantUsers();
  auto *Cast =
      GV.hasOneUse() ? dyn_cast<ConstantExpr>(GV.user_back()) : nullptr;
  return Cast && Cast->getOpcode() == Instruction::AddrSpaceCast &&
                 Cast->getType() == PointerType::getUnqual(GV.getContext())
             ? Cast
             : nullptr;
}

bool hideSpaces(Module &M) {
  bool Changed = false;
  for (GlobalVariable &GV : M.globals()) {
    unsigned Space = GV.getAddressSpace();
    if (Space != ADDRESS_SPACE_SHARED && Space != ADDRESS_SPACE_CONST)
      continue;
    ConstantExpr *Cast = onlyCast(GV);
    if (!Cast || GV.isUsedByMetadata())
      continue;
    GV.addAttribute(HomeAttribute, utostr(Space));
    GV.mutateType(Cast->getType());
    Cast->replaceAllUsesWith(&GV);
    Cast->destroyConstant();
    Changed = true;
  }
  return Changed;
}

bool showSpaces(Module &M) {
  LLVMContext &Context = M.getContext();
  bool Changed = false;
  for (GlobalVariable &GV : M.globals()) {
    unsigned Space = 0;
    if (!to_integer(GV.getAttribute(HomeAttribute).getValueAsString(), Space))
      continue;
    // A value cannot be replaced by what is made of it.
    auto StandIn = std::make_unique<GlobalVariable>(
        GV.getValueType(), /*isConstant=*/false, GlobalValue::ExternalLinkage);
    GV.replaceAllUsesWith(StandIn.get());
    GV.mutateType(PointerType::get(Context, Space));
    GV.setAttributes(
        GV.getAttributes().removeAttribute(Context, HomeAttribute));
    StandIn->replaceAllUsesWith(
        ConstantExpr::getAddrSpaceCast(&GV, StandIn->getType()));
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

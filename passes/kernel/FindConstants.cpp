// A variable that the host cannot see and no code writes is a constant, and one
// that no code reads needs no stores.
//
// This stands in for LLVM's GlobalOpt, which reasons about the order of one
// thread's accesses: if a kernel stores to a flag before it loads it, each
// thread gets a flag of its own.

#include "passes/Passes.h"
#include "passes/utils/PointerUses.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

static bool isPlainAccess(const Use &U) {
  const auto *I = dyn_cast<Instruction>(U.getUser());
  return I && !I->isAtomic() && !I->isVolatile();
}

static bool isPlainRead(const Use *U) {
  return isPlainAccess(*U) && onlyReads(*U);
}

static bool isPlainWrite(const Use *U) {
  return isPlainAccess(*U) &&
         (isa<StoreInst>(U->getUser())
              ? U->getOperandNo() == StoreInst::getPointerOperandIndex()
              : isa<MemIntrinsic>(U->getUser()) && U->getOperandNo() == 0);
}

static bool simplifyVariable(GlobalVariable &GV) {
  GV.removeDeadConstantUsers();
  if (all_of(finalUses(GV, Through::Choices), isPlainRead)) {
    // Code may still reach shared memory by a number, or in another block.
    GV.setConstant(GV.getAddressSpace() != NVPTXAS::ADDRESS_SPACE_SHARED);
    return GV.isConstant();
  }
  // Through a choice, a store may be to another variable.
  SmallVector<Use *> Uses = finalUses(GV, Through::Casts);
  if (!all_of(Uses, isPlainWrite))
    return false;
  for (Use *U : Uses)
    cast<Instruction>(U->getUser())->eraseFromParent();
  return true;
}

bool findConstants(Module &M) {
  bool Changed = false;
  for (GlobalVariable &GV : M.globals())
    if (GV.hasLocalLinkage() && !GV.isConstant() &&
        !GV.isExternallyInitialized())
      Changed |= simplifyVariable(GV);
  return Changed;
}

} // namespace ptxforge

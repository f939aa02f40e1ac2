// From sm_90 on, each access to global memory names a descriptor in a uniform
// register. ptxas loads that just before the first access. If checks come
// before it, ptxas may take the warp to be divided there: it then keeps the
// descriptor in plain registers, and copies it back in every block. So a
// kernel starts with a load that is never made.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

static bool accessesGlobal(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) &&
         getLoadStoreAddressSpace(&I) == NVPTXAS::ADDRESS_SPACE_GLOBAL;
}

static bool checksFirst(Function &Kernel) {
  return any_of(instructions(Kernel), isHalt) &&
         any_of(instructions(Kernel), accessesGlobal) &&
         none_of(Kernel.front(), accessesGlobal);
}

void touchMemoryEarly(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes() || Ctx.TheTarget.gpu().number() < 90)
    return;
  for (Function &F : M) {
    if (!isKernel(F) || F.isDeclaration() || !checksFirst(F))
      continue;
    IRBuilder<> B(&*F.front().getFirstNonPHIOrDbgOrAlloca());
    B.CreateCall(InlineAsm::get(
        FunctionType::get(B.getVoidTy(), false),
        "{ .reg .pred never; .reg .b32 n; .reg .b64 a; mov.u32 n, %nctaid.x; "
        "setp.eq.u32 never, n, 0; @never ld.volatile.global.u32 n, [a]; }",
        "", /*hasSideEffects=*/true));
  }
}

} // namespace ptxforge

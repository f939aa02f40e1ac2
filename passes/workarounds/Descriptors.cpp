// From sm_90 on, each access to global memory names a descriptor in a uniform
// register. ptxas loads that just before the first access. If checks come
// before it, ptxas may take the warp to be divided there: it then keeps the
// descriptor in plain registers, and copies it back in every block. So a
// kernel starts with a load that is never made.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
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

static bool loadsAhead(const BasicBlock &BB) {
  constexpr ptrdiff_t ManyLoads = 4;
  auto Store = find_if(BB, IsaPred<StoreInst>);
  return Store != BB.end() &&
         std::count_if(BB.begin(), Store, accessesGlobal) >= ManyLoads;
}

/// The copies are made in each block, so a kernel that is one long block, or
/// one loop that ptxas unrolls into such, does not feel them. But each
/// load that has been put before a store gets a copy of its own.
static bool wouldCopyOften(Function &Kernel) {
  constexpr unsigned ManyBlocks = 4;
  if (none_of(instructions(Kernel), isHalt) ||
      any_of(Kernel.front(), accessesGlobal))
    return false;
  DominatorTree DT(Kernel);
  LoopInfo Loops(DT);
  unsigned Blocks = 0;
  for (BasicBlock &BB : Kernel) {
    const Loop *L = Loops.getLoopFor(&BB);
    if (isFallback(L) || none_of(BB, accessesGlobal))
      continue;
    if (L ? L->getNumBlocks() > 1 || !L->isOutermost() || loadsAhead(BB)
          : ++Blocks == ManyBlocks)
      return true;
  }
  return false;
}

void touchMemoryEarly(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes() || Ctx.TheTarget.gpu().number() < 90)
    return;
  for (Function &F : M) {
    if (!isKernel(F) || F.isDeclaration() || !wouldCopyOften(F))
      continue;
    IRBuilder<> B(&*F.front().getFirstNonPHIOrDbgOrAlloca());
    B.CreateCall(InlineAsm::get(
        FunctionType::get(B.getVoidTy(), false),
        "{ .reg .pred never; .reg .b32 n; .reg .b64 a; mov.u32 n, %nctaid.x; "
        "setp.eq.u32 never, n, 0; mov.u64 a, 0; "
        "@never ld.volatile.global.u32 n, [a]; }",
        "", /*hasSideEffects=*/true));
  }
}

} // namespace ptxforge

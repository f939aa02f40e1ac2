#include "passes/utils/Warpgroups.h"
#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// LLVM has no intrinsic for it.
bool isWarpgroupProduct(const Instruction &I) {
  return spells(I, {"wgmma.mma_async"});
}

bool startsWarpgroupProduct(const Function &F) {
  return any_of(instructions(F), isWarpgroupProduct);
}

bool tradesRegisters(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && (spells(I, {"setmaxnreg"}) ||
                  Call->getCalledOperand()->getName().starts_with(
                      "llvm.nvvm.setmaxnreg"));
}

bool mayOverlapProducts(const PassContext &Ctx) {
  return Ctx.Options.optimizes() && Ctx.TheTarget.gpu().isArchSpecific();
}

SmallVector<GlobalValue *> multiplyingKernels(Module &M, PassContext &Ctx) {
  if (!mayOverlapProducts(Ctx))
    return {};
  SmallVector<GlobalValue *> Starters, Kernels;
  for (Function &F : M)
    if (startsWarpgroupProduct(F))
      Starters.push_back(&F);
  for (GlobalValue *GV : reaching(Starters))
    if (isa<Function>(GV) && isKernel(*GV))
      Kernels.push_back(GV);
  return Kernels;
}

} // namespace ptxforge

// If a kernel may call the driver, ptxas makes each of its `wgmma`s wait for
// the one before, wherever that call is. The default panic handler calls the
// driver to print. So such a kernel gets a copy of the handler that only leaves
// its line for the host library, and copies of the functions that lead there.
//
// If a kernel also trades registers, ptxas 13.0 may find none for those calls,
// and fail. There the copies are inlined.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Warpgroups.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// The handler that a program has asked to print does so through other
/// functions, which are no halts.
static bool printsReport(const CallInst &Call, const Function &Print) {
  return Call.getCalledFunction() == &Print && Call.use_empty() &&
         Call.getFunction()->hasFnAttribute(HaltAttribute);
}

static void inlineHalts(Function &Kernel) {
  // A handler of the program's own may be recursive.
  constexpr unsigned MaxDepth = 8;
  for (unsigned Depth = 0; Depth < MaxDepth; ++Depth) {
    SmallVector<CallInst *> Calls;
    for (Instruction &I : instructions(Kernel))
      if (isHalt(I) && !isTrap(I))
        Calls.push_back(cast<CallInst>(&I));
    for (CallInst *Call : Calls) {
      InlineFunctionInfo Unused;
      InlineFunction(*Call, Unused);
    }
  }
  removeUnreachableBlocks(Kernel);
}

void quietPanics(Module &M, PassContext &Ctx) {
  Function *Print = M.getFunction("vprintf");
  if (!Print)
    return;
  SmallVector<GlobalValue *> Kernels = multiplyingKernels(M, Ctx), Handlers;
  if (Kernels.empty())
    return;
  for (CallInst *Call : callsOf(*Print))
    if (printsReport(*Call, *Print))
      Handlers.push_back(Call->getFunction());

  const GlobalSet Loud = reaching(Handlers);
  MapVector<Function *, Function *> Quiet;
  for (GlobalValue *GV : reachableFrom(Kernels))
    if (auto *F = dyn_cast<Function>(GV); F && Loud.contains(F)) {
      ValueToValueMapTy Unused;
      Function *Copy = Quiet[F] = isKernel(*F) ? F : CloneFunction(F, Unused);
      if (Copy != F)
        Copy->setLinkage(GlobalValue::InternalLinkage);
    }
  for (auto [Original, F] : Quiet) {
    // One that is only named here, to be launched, keeps its handler.
    if (isKernel(*F) && !is_contained(Kernels, F))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(*F))) {
      auto *Call = dyn_cast<CallInst>(&I);
      if (Call && printsReport(*Call, *Print))
        Call->eraseFromParent();
      else if (Function *Copy =
                   Call ? Quiet.lookup(Call->getCalledFunction()) : nullptr)
        Call->setCalledOperand(Copy);
    }
  }
  for (GlobalValue *GV : Kernels)
    if (auto &Kernel = cast<Function>(*GV);
        any_of(instructions(Kernel), tradesRegisters))
      inlineHalts(Kernel);
  dropDead(M);
}

} // namespace ptxforge

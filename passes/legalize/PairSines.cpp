// Most of the work of a sine is to reduce its angle, which the cosine of that
// angle does again. libdevice's sincos does it once, and gives the same bits.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static CallInst *findCosine(CallInst &Sine, Function &Cosine) {
  Value *Angle = Sine.getArgOperand(0);
  if (isa<Constant>(Angle))
    return nullptr;
  for (User *U : Angle->users())
    if (auto *Call = dyn_cast<CallInst>(U);
        Call && Call->getCalledFunction() == &Cosine &&
        Call->getParent() == Sine.getParent())
      return Call;
  return nullptr;
}

static void pairUp(CallInst &Sine, CallInst &Cosine, StringRef Both) {
  IRBuilder<> B(&*Sine.getFunction()->front().getFirstInsertionPt());
  Type *T = Sine.getType();
  Value *First = B.CreateAlloca(T), *Second = B.CreateAlloca(T);
  B.SetInsertPoint(Sine.comesBefore(&Cosine) ? &Sine : &Cosine);
  callRuntime(B, Both, B.getVoidTy(), {Sine.getArgOperand(0), First, Second});
  First = B.CreateLoad(T, First);
  Second = B.CreateLoad(T, Second);
  replaceAndErase(Sine, First);
  replaceAndErase(Cosine, Second);
}

void pairSines(Module &M, PassContext &Ctx) {
  for (std::string Suffix : {"f", ""}) {
    Function *Sine = M.getFunction("__nv_sin" + Suffix),
             *Cosine = M.getFunction("__nv_cos" + Suffix);
    if (!Ctx.Options.optimizes() || !Sine || !Cosine ||
        !Sine->hasFnAttribute(MathLibraryAttribute))
      continue;
    for (User *U : SmallVector<User *>(Sine->users()))
      if (auto *Call = dyn_cast<CallInst>(U);
          Call && Call->getCalledFunction() == Sine && Call->getModule() == &M)
        if (CallInst *Other = findCosine(*Call, *Cosine))
          pairUp(*Call, *Other, "__nv_sincos" + Suffix);
  }
}

} // namespace ptxforge

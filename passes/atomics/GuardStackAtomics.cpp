// PTX's atomics fault on local memory. No other thread can see a thread's
// stack, so there a plain access does the same job. Where a pointer may or may
// not be to the stack, the code asks at run time.

#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/CaptureTracking.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LowerAtomic.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

static void makePlain(Instruction &I) {
  if (auto *Load = dyn_cast<LoadInst>(&I))
    Load->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Store = dyn_cast<StoreInst>(&I))
    Store->setAtomic(AtomicOrdering::NotAtomic);
  else if (auto *Rmw = dyn_cast<AtomicRMWInst>(&I))
    lowerAtomicRMWInst(Rmw);
  else
    lowerAtomicCmpXchgInst(cast<AtomicCmpXchgInst>(&I));
}

/// Whether a pointer of unknown origin can be to a stack at all.
static bool stackEscapes(Module &M) {
  auto Escapes = [](Value &Slot) {
    return PointerMayBeCaptured(&Slot, /*ReturnCaptures=*/true);
  };
  for (Function &F : M) {
    // A callee that promises not to capture its argument still sees it, and
    // the callers of an exported function are unknown.
    if (!F.isDeclaration() && !isKernel(F) &&
        (!F.hasLocalLinkage() || any_of(F.args(), [](Argument &Arg) {
          return Arg.getType()->isPointerTy();
        })))
      return true;
    for (Argument &Arg : F.args())
      if (Arg.hasByValAttr() && Escapes(Arg))
        return true;
  }
  return any_of(findInstructions(M, IsaPred<AllocaInst>),
                [&](Instruction *Slot) { return Escapes(*Slot); });
}

static bool mayBeStack(const Value *Pointer, bool StackEscapes) {
  if (Pointer->getType()->getPointerAddressSpace() != ADDRESS_SPACE_GENERIC)
    return false;
  SmallVector<const Value *> Objects;
  getUnderlyingObjects(Pointer, Objects, nullptr, /*MaxLookup=*/0);
  return any_of(Objects, [&](const Value *Object) {
    const auto *Arg = dyn_cast<Argument>(Object);
    unsigned Space = Object->getType()->getPointerAddressSpace();
    if (isa<AllocaInst>(Object) || (Arg && Arg->hasByValAttr()) ||
        Space == ADDRESS_SPACE_LOCAL)
      return true;
    if (isa<GlobalValue>(Object) || (Arg && isKernel(*Arg->getParent())))
      return false;
    return StackEscapes && Space == ADDRESS_SPACE_GENERIC;
  });
}

static void guard(Instruction &I, Value *Pointer) {
  IRBuilder<> B(&I);
  Value *IsLocal = B.CreateIntrinsic(Intrinsic::nvvm_isspacep_local, {Pointer});
  makePlain(*copyUnder(IsLocal, I));
}

void guardStackAtomics(Module &M, PassContext &) {
  SmallVector<Instruction *> Atomics = findAtomics(M);
  bool StackEscapes = !Atomics.empty() && stackEscapes(M);
  for (Instruction *I : Atomics) {
    Atomic A(*I);
    if (!A.Pointer)
      continue;
    if (A.isPrivate() || A.TheScope == Scope::Thread)
      makePlain(*I);
    else if (mayBeStack(A.Pointer->get(), StackEscapes))
      guard(*I, A.Pointer->get());
  }
}

} // namespace ptxforge

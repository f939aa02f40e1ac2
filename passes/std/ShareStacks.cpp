// A GPU thread's stack is private: its addresses mean other memory in each
// other thread. Yet a scoped thread borrows its parent's variables, and a
// channel passes a message from stack to stack, and names a waiter by an
// address there.
//
// So in the functions that connect-std has marked, the variables whose address
// goes anywhere move into one frame, which std's system keeps on the heap.
// Large ones go too, since the driver reserves a stack for every thread that
// the GPU could hold.
//
// This runs once functions are inlined and most variables are registers, and
// before anything takes a variable to be in local memory.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "passes/utils/StdNames.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t MostBytesLeft = 256;
static constexpr Align FrameAlignment = Align::Constant<16>();

/// `captures(none)` does not count: rustc says it of a value that is passed by
/// address, which the callee may lend to a scoped thread.
static bool staysInFunction(AllocaInst &Slot) {
  return all_of(finalUses(Slot, Through::Choices), [](const Use *U) {
    const User *By = U->getUser();
    if (isa<StoreInst>(By))
      return U->getOperandNo() == StoreInst::getPointerOperandIndex();
    return isa<LoadInst, ICmpInst, MemIntrinsic, LifetimeIntrinsic>(By);
  });
}

static uint64_t sizeOf(const AllocaInst &Slot) {
  return Slot.getAllocationSize(Slot.getDataLayout())
      .value_or(TypeSize::getZero());
}

static bool moveVariables(Function &F) {
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : F.front())
    if (auto *Slot = dyn_cast<AllocaInst>(&I);
        Slot && Slot->isStaticAlloca() &&
        (sizeOf(*Slot) > MostBytesLeft || !staysInFunction(*Slot)))
      Slots.push_back(Slot);
  if (Slots.empty())
    return false;

  SmallVector<uint64_t> Offsets;
  uint64_t Bytes = 0, Alignment = FrameAlignment.value();
  for (AllocaInst *Slot : Slots) {
    Alignment = std::max(Alignment, Slot->getAlign().value());
    Offsets.push_back(alignTo(Bytes, Slot->getAlign()));
    Bytes = Offsets.back() + std::max<uint64_t>(sizeOf(*Slot), 1);
  }
  uint64_t Slack = Alignment - FrameAlignment.value();

  Module &M = *F.getParent();
  IRBuilder<> B(&F.front(), F.front().getFirstInsertionPt());
  B.SetCurrentDebugLocation(artificialLocation(F));
  CallInst *Frame = B.CreateCall(
      M.getOrInsertFunction(std_name::PushFrame, B.getPtrTy(), B.getInt64Ty()),
      B.getInt64(alignTo(Bytes + Slack, FrameAlignment)));
  Frame->addRetAttr(Attribute::NoAlias);
  Frame->addRetAttr(Attribute::NonNull);
  Frame->addRetAttr(
      Attribute::getWithAlignment(F.getContext(), FrameAlignment));
  Value *Base = Frame;
  if (Slack)
    Base = B.CreateIntrinsic(
        B.getPtrTy(), Intrinsic::ptrmask,
        {B.CreatePtrAdd(Frame, B.getInt64(Slack)), B.getInt64(-Alignment)});
  SmallVector<Value *> Places;
  for (uint64_t Offset : Offsets)
    Places.push_back(B.CreateInBoundsPtrAdd(Base, B.getInt64(Offset)));
  for (auto [Slot, Place] : zip(Slots, Places)) {
    for (User *U : make_early_inc_range(Slot->users()))
      if (auto *Marker = dyn_cast<LifetimeIntrinsic>(U))
        Marker->eraseFromParent();
    replaceAndErase(*Slot, Place);
  }

  for (BasicBlock &BB : F)
    if (isa<ReturnInst>(BB.getTerminator())) {
      B.SetInsertPoint(BB.getTerminator());
      B.SetCurrentDebugLocation(artificialLocation(F));
      B.CreateCall(M.getOrInsertFunction(std_name::PopFrame, B.getVoidTy(),
                                         B.getPtrTy()),
                   Frame);
    }
  return true;
}

bool shareStacks(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (!F.hasFnAttribute(SharedStackAttribute))
      continue;
    F.removeFnAttr(SharedStackAttribute);
    Changed |= !F.isDeclarationForLinker() && moveVariables(F);
  }
  return Changed;
}

} // namespace ptxforge

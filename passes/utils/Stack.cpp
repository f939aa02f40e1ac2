#include "passes/utils/Stack.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

static SmallVector<const AllocaInst *> slotsOf(const Function &F) {
  SmallVector<const AllocaInst *> Slots;
  if (!F.isDeclaration())
    for (const Instruction &I : F.front())
      if (const auto *Slot = dyn_cast<AllocaInst>(&I);
          Slot && Slot->isStaticAlloca())
        Slots.push_back(Slot);
  return Slots;
}

static uint64_t bytesOf(const AllocaInst *Slot) {
  return Slot->getAllocationSize(Slot->getDataLayout())
      .value_or(TypeSize::getZero());
}

uint64_t sizeOfSlots(const Function &F) {
  uint64_t Sum = 0;
  for (const AllocaInst *Slot : slotsOf(F))
    Sum = SaturatingAdd(Sum, bytesOf(Slot));
  return Sum;
}

uint64_t frameSize(const Function &F) {
  SmallVector<const AllocaInst *> Slots = slotsOf(F);
  if (Slots.empty())
    return 0;
  StackLifetime Lifetimes(F, Slots, StackLifetime::LivenessType::May);
  Lifetimes.run();
  uint64_t Most = 0;
  for (const Instruction &I : instructions(F)) {
    if ((&I != &F.front().front() && !I.isLifetimeStartOrEnd()) ||
        !Lifetimes.isReachable(&I))
      continue;
    uint64_t InUse = 0;
    for (const AllocaInst *Slot : Slots)
      if (Lifetimes.isAliveAfter(Slot, &I))
        InUse += bytesOf(Slot);
    Most = std::max(Most, InUse);
  }
  return Most;
}

} // namespace ptxforge

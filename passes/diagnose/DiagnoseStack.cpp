// Reports a kernel whose stack is larger than a thread's local memory can be.
// ptxas accepts it, and each launch fails with an "invalid value".

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/Analysis/StackLifetime.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t MaxStackKiB = 512;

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

/// The most that is in use at once. The backend may overlay the rest.
static uint64_t frameSize(const Function &F) {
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

void diagnoseStack(Module &M, PassContext &Ctx) {
  uint64_t Bound = 0;
  for (const Function &F : M)
    for (const AllocaInst *Slot : slotsOf(F))
      Bound = SaturatingAdd(Bound, bytesOf(Slot));
  if (Bound <= MaxStackKiB << 10)
    return;

  // Callees come first. A recursion counts at most once.
  DenseMap<const Function *, uint64_t> Depths;
  CallGraph Calls(M);
  for (auto Cycle = scc_begin(&Calls); !Cycle.isAtEnd(); ++Cycle)
    for (const CallGraphNode *Node : *Cycle) {
      uint64_t Deepest = 0;
      for (const CallGraphNode *Callee : make_second_range(*Node))
        Deepest = std::max(Deepest, Depths.lookup(Callee->getFunction()));
      if (const Function *F = Node->getFunction())
        Depths[F] = frameSize(*F) + Deepest;
    }

  for (const Function &F : M)
    if (isKernel(F) && Depths.lookup(&F) > MaxStackKiB << 10)
      Ctx.Diag.error(
          nameAndFile(F) + " needs " + Twine(Depths.lookup(&F)) +
          " bytes of stack; the limit is " + Twine(MaxStackKiB << 10) + " (" +
          Twine(MaxStackKiB) + " KiB)" +
          help("keep large arrays in memory that the host allocates"));
}

} // namespace ptxforge

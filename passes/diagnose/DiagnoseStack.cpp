// Reports a kernel whose stack is larger than a thread's local memory can be.
// ptxas accepts it, and each launch fails with an "invalid value".

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/Stack.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t MaxStackKiB = 512;

void diagnoseStack(Module &M, PassContext &Ctx) {
  uint64_t Bound = 0;
  for (const Function &F : M)
    Bound = SaturatingAdd(Bound, sizeOfSlots(F));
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

// LLVM says that a trap only writes, and infers the same of a function that
// only checks. EarlyCSE then drops a store before a call of it if another store
// follows, though the call may never return. It keeps a store before a read.

#include "passes/Passes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

bool markStopsAsReads(Module &M) {
  bool Changed = false;
  for (Function &F : M) {
    if (F.willReturn() || !F.onlyWritesMemory() || F.doesNotAccessMemory())
      continue;
    F.setMemoryEffects(F.getMemoryEffects() |
                       MemoryEffects::inaccessibleMemOnly(ModRefInfo::Ref));
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

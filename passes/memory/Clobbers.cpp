#include "passes/memory/Clobbers.h"
#include "llvm/Analysis/MemorySSA.h"

using namespace llvm;

namespace ptxforge {

bool readsTheSameAt(Instruction &Late, Instruction &Early, MemorySSA &Memory) {
  MemoryUseOrDef *Then = Memory.getMemoryAccess(&Early);
  return Then && Memory.getMemoryAccess(&Late) &&
         Memory.dominates(Memory.getWalker()->getClobberingMemoryAccess(&Late),
                          Then);
}

} // namespace ptxforge

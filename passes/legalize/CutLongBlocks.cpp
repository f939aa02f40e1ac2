// The backend's time for a block grows with the square of its length, above all
// in joining loads and stores. So a very long block is cut, which ptxas does
// not notice; only accesses on two sides of a cut stay apart.

#include "passes/Passes.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t LongestBlock = 4096;

void cutLongBlocks(Module &M, PassContext &) {
  SmallVector<Instruction *> Cuts;
  for (Function &F : M)
    for (BasicBlock &BB : F) {
      size_t Length = 0, First = Cuts.size();
      for (Instruction &I : BB) {
        // A slot has a fixed place only in the first block.
        if (isa<AllocaInst, PHINode>(I)) {
          Cuts.truncate(First);
          Length = 0;
        } else if (++Length % LongestBlock == 0) {
          Cuts.push_back(&I);
        }
      }
    }
  // From the last, so that each cut moves few instructions.
  for (Instruction *I : reverse(Cuts))
    I->getParent()->splitBasicBlock(I);
}

} // namespace ptxforge

// Once they have served, assumptions only keep counters alive, and stand
// between checks. Those about alignment are still of use.

#include "passes/Passes.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

bool dropAssumptions(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (isa<AssumeInst>(I) &&
        !cast<AssumeInst>(I).countOperandBundlesOfType("align")) {
      I.eraseFromParent();
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge

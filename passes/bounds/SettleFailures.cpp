// merge-checks puts one test before a run of checks, and keeps the run for the
// case that the test fails. Often one of the checks must then fail too, but
// ptxas cannot tell: it has the warp meet again after the run, and keeps the
// run's work among the code that matters. So the last check becomes a failure,
// and so do those before it that fail in the same way.
//
// This comes late, since until then the checks should look like checks.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// The check before \p Doomed, if nobody could tell which of the two has
/// failed.
static std::optional<Check> findNeedless(const Check &Doomed) {
  BasicBlock &BB = *Doomed.Branch->getParent(),
             *Above = BB.getSinglePredecessor();
  std::optional<Check> Earlier = Above ? findCheck(*Above) : std::nullopt;
  return Earlier && Earlier->failed() == Doomed.failed() &&
                 !Above->getTerminator()->hasMetadata(MustFailTag) &&
                 !isa<PHINode>(Doomed.failed()->front()) &&
                 none_of(BB,
                         [](Instruction &I) { return I.mayHaveSideEffects(); })
             ? Earlier
             : std::nullopt;
}

void settleFailures(Module &M, PassContext &) {
  unsigned Tag = M.getMDKindID(MustFailTag);
  SmallVector<Check> Doomed;
  for (Function &F : M)
    for (BasicBlock &BB : F)
      if (BB.getTerminator()->hasMetadata(Tag))
        if (std::optional<Check> C = findCheck(BB))
          Doomed.push_back(*C);
  for (std::optional<Check> C : Doomed) {
    while (C) {
      std::optional<Check> Earlier = findNeedless(*C);
      C->Branch->setCondition(
          ConstantInt::getBool(M.getContext(), !C->PassesOn));
      ConstantFoldTerminator(C->Branch->getParent());
      C = Earlier;
    }
  }
}

} // namespace ptxforge

// LLVM's dead store elimination, told that a thread may stop.
//
// It drops a store that is overwritten on every path to a return, though a
// check in between may fail and leave that store for the host or other threads
// to see. It does keep a store that an exception would leave. So while it runs,
// a call that may throw stands before each call that may not return.

#include "passes/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Scalar/DeadStoreElimination.h"

using namespace llvm;

namespace ptxforge {

static Instruction *insertStopMarker(Instruction &Before) {
  IRBuilder<> B(&Before);
  CallInst *Marker = B.CreateCall(InlineAsm::get(
      FunctionType::get(B.getVoidTy(), false), "", "", /*hasSideEffects=*/true,
      /*isAlignStack=*/false, InlineAsm::AD_ATT, /*canThrow=*/true));
  Marker->setOnlyAccessesInaccessibleMemory();
  assert(Marker->mayThrow() && "only that keeps the stores before it");
  return Marker;
}

bool dropDeadStores(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Markers;
  for (Instruction &I : instructions(F))
    if (isa<CallInst>(I) && !I.willReturn())
      Markers.push_back(insertStopMarker(I));
  if (!Markers.empty()) {
    PreservedAnalyses Kept;
    Kept.preserveSet<CFGAnalyses>();
    FAM.invalidate(F, Kept);
  }
  bool Changed = !DSEPass().run(F, FAM).areAllPreserved();
  for (Instruction *Marker : Markers)
    Marker->eraseFromParent();
  return Changed || !Markers.empty();
}

} // namespace ptxforge

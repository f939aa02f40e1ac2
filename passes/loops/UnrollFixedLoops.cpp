// Unrolls loops of a fixed length completely, before their checks are dealt
// with. A loop over a local array may grow much more than another: once every
// index is a constant, the array can live in registers.

#include "passes/Passes.h"
#include "passes/loops/Unrolling.h"
#include "passes/utils/Checks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t MaxFixedSize = 300, MaxSizeOverArray = 4000;
/// A thread has 255 registers of four bytes.
static constexpr uint64_t MaxArrayBytes = 512;

static bool stepsOverLocalArray(const Loop &L, ScalarEvolution &SE) {
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      const auto *Address =
          Pointer ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer)) : nullptr;
      const auto *Base = Address && Address->getLoop() == &L
                             ? dyn_cast<SCEVUnknown>(SE.getPointerBase(Address))
                             : nullptr;
      const auto *Array =
          Base ? dyn_cast<AllocaInst>(getUnderlyingObject(Base->getValue()))
               : nullptr;
      if (Array && Array->isStaticAlloca() &&
          *Array->getAllocationSize(I.getDataLayout()) <= MaxArrayBytes)
        return true;
    }
  }
  return false;
}

/// The trips of \p L if no check fails, or 0 if they vary.
static unsigned fixedTrips(const Loop &L, ScalarEvolution &SE) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *BB : Exiting)
    if (unsigned Trips = SE.getSmallConstantTripCount(&L, BB);
        Trips && !findCheck(*BB))
      return Trips;
  return 0;
}

bool unrollFixedLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto Loops = FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  bool Changed = false;
  for (Loop *L : reverse(Loops)) {
    unsigned Trips = mayUnroll(*L) ? fixedTrips(*L, SE) : 0;
    if (!Trips ||
        uint64_t(Trips) * measure(*L).Size >
            (stepsOverLocalArray(*L, SE) ? MaxSizeOverArray : MaxFixedSize))
      continue;
    unroll(*L, Trips, Remainder::None, FAM);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

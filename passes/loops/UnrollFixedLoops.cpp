// Unrolls loops of a fixed length completely, before their checks are dealt
// with. A loop over a local array may grow much more than another: once every
// index is a constant, the array can live in registers. Such a loop need only
// have a fixed bound.

#include "passes/Passes.h"
#include "passes/loops/Unrolling.h"
#include "passes/utils/Checks.h"
#include "passes/utils/PointerUses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t MaxFixedSize = 300, MaxSizeOverArray = 4000;
/// A thread has 255 registers of four bytes.
static constexpr uint64_t MaxArrayBytes = 512;

/// A small local array that \p L steps over.
static AllocaInst *steppedArray(const Loop &L, ScalarEvolution &SE) {
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      const auto *Address =
          Pointer ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer)) : nullptr;
      const auto *Base = Address && Address->getLoop() == &L
                             ? dyn_cast<SCEVUnknown>(SE.getPointerBase(Address))
                             : nullptr;
      auto *Array =
          Base ? dyn_cast<AllocaInst>(getUnderlyingObject(Base->getValue()))
               : nullptr;
      if (Array && Array->isStaticAlloca() &&
          *Array->getAllocationSize(I.getDataLayout()) <= MaxArrayBytes)
        return Array;
    }
  }
  return nullptr;
}

/// Whether all indices into \p Array are made of constants and counters.
static bool hasPlainIndices(AllocaInst &Array, ScalarEvolution &SE) {
  return none_of(finalUses(Array, Through::Choices), [&](Use *U) {
    return isa<LoadInst, StoreInst>(U->getUser()) &&
           SCEVExprContains(SE.removePointerBase(SE.getSCEV(*U)),
                            IsaPred<SCEVUnknown>);
  });
}

/// The trips of \p L if no check fails, or 0 if they vary. With \p AtMost, the
/// most that it can make.
static unsigned fixedTrips(const Loop &L, bool AtMost, ScalarEvolution &SE) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *BB : Exiting)
    if (const auto *Rounds = dyn_cast<SCEVConstant>(
            SE.getExitCount(&L, BB,
                            AtMost ? ScalarEvolution::ConstantMaximum
                                   : ScalarEvolution::Exact));
        Rounds && Rounds->getAPInt().ult(MaxSizeOverArray) && !findCheck(*BB))
      return Rounds->getAPInt().getZExtValue() + 1;
  return 0;
}

bool unrollFixedLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto Loops = FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  DenseMap<AllocaInst *, bool> IsPlain;
  bool Changed = false;
  for (Loop *L : reverse(Loops)) {
    if (!mayUnroll(*L))
      continue;
    // An array that is zipped with a slice may end early.
    unsigned Trips = fixedTrips(*L, /*AtMost=*/false, SE),
             Most = Trips ? Trips : fixedTrips(*L, /*AtMost=*/true, SE);
    AllocaInst *OverArray = Most ? steppedArray(*L, SE) : nullptr;
    if (!Trips && OverArray) {
      auto [Known, IsNew] = IsPlain.try_emplace(OverArray);
      if (IsNew)
        Known->second = hasPlainIndices(*OverArray, SE);
      Trips = Known->second ? Most : 0;
    }
    if (!Trips || uint64_t(Trips) * measure(*L).Size >
                      (OverArray ? MaxSizeOverArray : MaxFixedSize))
      continue;
    unroll(*L, Trips, Remainder::None, FAM);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

// Hoisting saves an instruction in each iteration, and takes a register for the
// whole loop. Out of a large unrolled loop LLVM hoists hundreds of addresses,
// and ptxas spills them. So where a loop keeps more than it has room for, the
// cheap invariants go back to their users, in it and in the loops around it.
// Users after the loop get a copy of their own.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

/// Half of the most registers that a thread can have.
static constexpr uint64_t MaxKeptBits = 128UL * 32;

static bool isCheapToRedo(const Instruction &I) {
  return (isa<GetElementPtrInst, CastInst, ICmpInst, SelectInst>(I) ||
          (I.isBinaryOp() && !I.isIntDivRem())) &&
         I.getType()->isIntOrPtrTy();
}

/// Moves \p I down to its uses, but into no loop that does not hold \p Home.
static void moveToUses(Instruction &I, const BasicBlock *Home,
                       const LoopInfo &Loops, const DominatorTree &Tree) {
  Instruction *Place = nullptr;
  for (Use &U : I.uses())
    Place =
        Place ? Tree.findNearestCommonDominator(Place, placeOf(U)) : placeOf(U);
  while (Loop *L = Loops.getLoopFor(Place->getParent())) {
    if (L->contains(Home))
      break;
    Place = Tree[L->getHeader()]->getIDom()->getBlock()->getTerminator();
  }
  I.moveBefore(Place->getIterator());
}

/// What \p L uses and does not compute.
static SetVector<Instruction *> invariantsOf(const Loop &L) {
  SetVector<Instruction *> Invariants;
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      for (Use &U : I.operands())
        if (auto *Source = dyn_cast<Instruction>(U);
            Source && !L.contains(Source) && L.contains(placeOf(U)))
          Invariants.insert(Source);
  return Invariants;
}

/// The cheap invariants, and the cheap values that those are made of. Each
/// comes before its operands.
static SmallVector<Instruction *> cheapInvariantsOf(const Loop &L,
                                                    const DominatorTree &Tree) {
  SetVector<Instruction *> Found = invariantsOf(L);
  Found.remove_if([](Instruction *I) { return !isCheapToRedo(*I); });
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (Value *Operand : Found[Next]->operand_values())
      if (auto *Source = dyn_cast<Instruction>(Operand);
          Source && isCheapToRedo(*Source))
        Found.insert(Source);
  // All dominate the header, so dominance orders them.
  SmallVector<Instruction *> Sorted(Found.getArrayRef());
  sort(Sorted,
       [&](Instruction *A, Instruction *B) { return Tree.dominates(B, A); });
  return Sorted;
}

static bool isCrowded(const Loop &L) {
  const DataLayout &DL = L.getHeader()->getDataLayout();
  uint64_t Bits = 0;
  for (Instruction *I : invariantsOf(L))
    Bits += DL.getTypeSizeInBits(I->getType());
  for (PHINode &Phi : L.getHeader()->phis())
    Bits += DL.getTypeSizeInBits(Phi.getType());
  return Bits > MaxKeptBits;
}

static bool sinkInto(const Loop &L, const LoopInfo &Loops,
                     const DominatorTree &Tree) {
  bool Changed = false;
  for (Instruction *I : cheapInvariantsOf(L, Tree)) {
    Instruction *Copy = I->clone();
    Copy->setName(I->getName() + ".sunk");
    Copy->insertBefore(I->getIterator());
    I->replaceUsesWithIf(Copy, [&](Use &U) { return L.contains(placeOf(U)); });
    moveToUses(*Copy, L.getHeader(), Loops, Tree);
    if (I->use_empty())
      I->eraseFromParent();
    else
      moveToUses(*I, I->getParent(), Loops, Tree);
    Changed = true;
  }
  return Changed;
}

bool sinkInvariants(Function &F, AnalysisManager<Function> &AM) {
  const LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  SmallPtrSet<const Loop *, 4> Crowded;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (isCrowded(*L))
      for (; L; L = L->getParentLoop())
        Crowded.insert(L);
  bool Changed = false;
  for (const Loop *L : Loops.getLoopsInPreorder())
    if (Crowded.contains(L))
      Changed |= sinkInto(*L, Loops, AM.getResult<DominatorTreeAnalysis>(F));
  return Changed;
}

} // namespace ptxforge

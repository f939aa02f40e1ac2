// Hoisting saves an instruction in each iteration, and takes a register for the
// whole loop. Out of a large unrolled loop LLVM hoists hundreds of addresses,
// and ptxas spills them. So where a loop keeps more invariants than it has room
// for, the cheap ones go back to their users.

#include "passes/Passes.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

/// Half of the most registers that a thread can have.
static constexpr uint64_t MaxInvariantBits = 128UL * 32;

static bool isCheapToRedo(const Instruction &I) {
  return (isa<GetElementPtrInst, CastInst, ICmpInst, SelectInst>(I) ||
          (I.isBinaryOp() && !I.isIntDivRem())) &&
         I.getType()->isIntOrPtrTy();
}

/// The last place of \p L itself, not of an inner loop, that comes before every
/// use of \p I. Null if a use is outside \p L.
static Instruction *placeIn(const Loop &L, Instruction &I,
                            const LoopInfo &Loops, const DominatorTree &Tree) {
  Instruction *Place = nullptr;
  for (Use &U : I.uses()) {
    auto *User = cast<Instruction>(U.getUser());
    if (auto *Phi = dyn_cast<PHINode>(User))
      User = Phi->getIncomingBlock(U)->getTerminator();
    if (!L.contains(User))
      return nullptr;
    Place = Place ? Tree.findNearestCommonDominator(Place, User) : User;
  }
  while (Place && Loops.getLoopFor(Place->getParent()) != &L)
    Place = Tree.getNode(Place->getParent())
                ->getIDom()
                ->getBlock()
                ->getTerminator();
  return Place;
}

static bool sinkInto(const Loop &L, const LoopInfo &Loops,
                     const DominatorTree &Tree) {
  SetVector<Instruction *> Invariants;
  auto AddOperands = [&](Instruction &I) {
    for (Value *Operand : I.operand_values())
      if (auto *Source = dyn_cast<Instruction>(Operand);
          Source && !L.contains(Source))
        Invariants.insert(Source);
  };
  for (BasicBlock *Block : L.blocks())
    for (Instruction &I : *Block)
      if (!isa<PHINode>(I))
        AddOperands(I);
  uint64_t Bits = 0;
  for (Instruction *I : Invariants)
    if (isCheapToRedo(*I))
      Bits += I->getDataLayout().getTypeSizeInBits(I->getType());
  if (Bits <= MaxInvariantBits)
    return false;

  bool Changed = false;
  while (!Invariants.empty()) {
    Instruction *I = Invariants.pop_back_val();
    Instruction *Place =
        isCheapToRedo(*I) ? placeIn(L, *I, Loops, Tree) : nullptr;
    if (!Place)
      continue;
    I->moveBefore(Place->getIterator());
    AddOperands(*I);
    Changed = true;
  }
  return Changed;
}

bool sinkInvariants(Function &F, AnalysisManager<Function> &AM) {
  const LoopInfo &Loops = AM.getResult<LoopAnalysis>(F);
  const DominatorTree &Tree = AM.getResult<DominatorTreeAnalysis>(F);
  bool Changed = false;
  for (const Loop *L : Loops.getLoopsInPreorder())
    Changed |= sinkInto(*L, Loops, Tree);
  return Changed;
}

} // namespace ptxforge

// ptxas moves no load across a branch. So one that follows an `if` starts only
// when the loads that the `if` waits for have come. If it is made whichever way
// the `if` goes, it can start with them.
//
// A division, a root or a shuffle is such an `if` too: ptxas gives each a
// branch, for its rare cases.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Intrinsics.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

/// A shuffle, a vote or the like, which orders no memory.
static bool tradesAmongLanes(const Instruction &I) {
  return isa<IntrinsicInst>(I) && isConvergent(I) && !I.getType()->isVoidTy() &&
         I.mayWriteToMemory() &&
         cast<CallBase>(I).onlyAccessesInaccessibleMemory() && !asBarrier(I);
}

static bool hidesBranch(const Instruction &I) {
  return tradesAmongLanes(I) || I.getOpcode() == Instruction::FDiv ||
         intrinsicOf(I) == Intrinsic::sqrt;
}

/// Whether \p I may write global memory, order accesses to it, or not go on.
static bool holdsBackLoads(const Instruction &I) {
  auto IsApart = [&](unsigned Space, AtomicOrdering Order) {
    return !I.isVolatile() && !isStrongerThanMonotonic(Order) &&
           is_contained(
               {NVPTXAS::ADDRESS_SPACE_SHARED, NVPTXAS::ADDRESS_SPACE_LOCAL},
               Space);
  };
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return !IsApart(Store->getPointerAddressSpace(), Store->getOrdering());
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return !IsApart(Update->getPointerAddressSpace(), Update->getOrdering());
  return !isAssumeLikeIntrinsic(&I) && !tradesAmongLanes(I) &&
         (I.mayHaveSideEffects() || isConvergent(I));
}

/// Whether all ways from the end of \p From come to \p To, with no loop and no
/// effect.
static bool leadsQuietlyTo(BasicBlock &From, BasicBlock &To,
                           const LoopInfo &Loops) {
  constexpr size_t MaxBlocks = 16;
  SmallSetVector<BasicBlock *, 8> Between(succ_begin(&From), succ_end(&From));
  for (size_t Index = 0; Index < Between.size(); ++Index) {
    BasicBlock *BB = Between[Index];
    if (Index == MaxBlocks || Loops.isLoopHeader(BB) ||
        Loops.getLoopFor(BB) != Loops.getLoopFor(&From))
      return false;
    if (BB == &To)
      continue;
    if (succ_empty(BB) || any_of(*BB, holdsBackLoads))
      return false;
    Between.insert_range(successors(BB));
  }
  return true;
}

/// Adds to \p Steps what must move for \p V to be known before \p Place, if
/// that is a little arithmetic.
static bool gatherSteps(Value *V, Instruction &Place, const DominatorTree &DT,
                        SmallSetVector<Instruction *, 8> &Steps,
                        unsigned Depth = 0) {
  constexpr unsigned MaxDepth = 4;
  auto *I = dyn_cast<Instruction>(V);
  if (!I || DT.dominates(I, &Place))
    return true;
  if (Depth == MaxDepth ||
      !isa<GetElementPtrInst, CastInst, BinaryOperator, ExtractValueInst>(I) ||
      hidesBranch(*I) || !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operands(), [&](Value *Operand) {
        return gatherSteps(Operand, Place, DT, Steps, Depth + 1);
      }))
    return false;
  Steps.insert(I);
  return true;
}

/// Moves \p Load before \p Place if it can, and returns the bytes that it
/// reads.
static uint64_t moveLoad(Instruction &Load, Instruction &Place,
                         const DominatorTree &DT) {
  SmallSetVector<Instruction *, 8> Steps;
  if (!gatherSteps(Load.getOperand(0), Place, DT, Steps))
    return 0;
  Steps.insert(&Load);
  for (Instruction *Step : Steps)
    Step->moveBefore(Place.getIterator());
  return Load.getDataLayout().getTypeStoreSize(Load.getType());
}

/// The nearest block with a load of its own, from which only `if`s lead to \p
/// BB.
static BasicBlock *findTop(BasicBlock *BB, const DominatorTree &DT,
                           const LoopInfo &Loops) {
  constexpr unsigned MaxIfs = 4;
  for (unsigned Ifs = 0; Ifs < MaxIfs && !BB->isEntryBlock(); ++Ifs) {
    BasicBlock *Above = DT[BB]->getIDom()->getBlock();
    if (!leadsQuietlyTo(*Above, *BB, Loops))
      break;
    if (any_of(*Above, isGlobalLoad))
      return Above;
    if (any_of(*Above, holdsBackLoads))
      break;
    BB = Above;
  }
  return nullptr;
}

static bool loadsAfterJoin(const BasicBlock &BB) {
  return BB.hasNPredecessorsOrMore(2) && any_of(BB, isGlobalLoad);
}

static void overlapAcrossIfs(Function &F, const DominatorTree &DT) {
  // What is loaded holds its registers for longer.
  constexpr uint64_t MaxBytes = 128;
  LoopInfo Loops(DT);
  SmallMapVector<BasicBlock *, uint64_t, 4> Moved;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    if (!loadsAfterJoin(*BB))
      continue;
    BasicBlock *Top = findTop(BB, DT, Loops);
    for (Instruction &I : make_early_inc_range(*BB)) {
      if (!Top || holdsBackLoads(I) || Moved.lookup(Top) >= MaxBytes)
        break;
      if (uint64_t Bytes = isGlobalLoad(I) ? moveLoad(I, Top->back(), DT) : 0)
        Moved[Top] += Bytes;
    }
  }
  // The backend would sink them again, but not past what may write.
  for (BasicBlock *Top : make_first_range(Moved)) {
    IRBuilder<> B(Top->getTerminator());
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), "",
                                "~{memory}", /*hasSideEffects=*/true));
  }
}

static bool loadsAfterHiddenBranch(const BasicBlock &BB) {
  return std::any_of(
      std::find_if(find_if(BB, isGlobalLoad), BB.end(), hidesBranch), BB.end(),
      isGlobalLoad);
}

static void overlapWithin(BasicBlock &BB, const DominatorTree &DT) {
  constexpr uint64_t MaxBytes = 32;
  // The first hidden branch after a load, and what has been moved before it.
  Instruction *Place = nullptr;
  uint64_t Moved = 0;
  bool Loads = false;
  for (Instruction &I : make_early_inc_range(BB)) {
    if (holdsBackLoads(I)) {
      Place = nullptr;
      Loads = false;
    } else if (Loads && !Place && hidesBranch(I)) {
      Place = &I;
      Moved = 0;
    } else if (isGlobalLoad(I)) {
      Loads = true;
      if (uint64_t Bytes =
              Place && Moved < MaxBytes ? moveLoad(I, *Place, DT) : 0)
        Moved += Bytes;
      else
        Place = nullptr;
    }
  }
}

void overlapLoads(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes())
    return;
  for (Function &F : M) {
    bool HasIfs = any_of(F, loadsAfterJoin);
    if (!HasIfs && none_of(F, loadsAfterHiddenBranch))
      continue;
    DominatorTree DT(F);
    if (HasIfs)
      overlapAcrossIfs(F, DT);
    for (BasicBlock &BB : F)
      overlapWithin(BB, DT);
  }
}

} // namespace ptxforge

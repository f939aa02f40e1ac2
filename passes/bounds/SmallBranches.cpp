#include "passes/bounds/SmallBranches.h"
#include "passes/utils/Branches.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

bool isSharedStore(const Instruction &I) {
  const auto *Store = dyn_cast<StoreInst>(&I);
  return Store && Store->isSimple() &&
         Store->getPointerAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED;
}

/// The first block after \p Arm that can be entered another way, if little but
/// checks comes before it.
static BasicBlock *endOfSmallArm(BasicBlock *Arm) {
  constexpr size_t MaxSize = 24;
  for (size_t Size = 0; Arm && Arm->getSinglePredecessor();) {
    for (Instruction &I : *Arm)
      if (++Size > MaxSize || isConvergent(I) ||
          (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
        return nullptr;
    std::optional<Check> C = findCheck(*Arm);
    Arm = C ? C->passed() : Arm->getSingleSuccessor();
  }
  return Arm;
}

/// The block that ends in the small branch which \p BB is an arm of.
static BasicBlock *headOfArm(BasicBlock &BB) {
  BasicBlock *Head = BB.getSinglePredecessor();
  if (!Head || !isa<BranchInst>(Head->getTerminator()) || succ_size(Head) != 2)
    return nullptr;
  BasicBlock *Join = endOfSmallArm(*succ_begin(Head));
  // A thread that skips the rest of its function has nothing to overlap.
  return Join && Join == endOfSmallArm(*std::next(succ_begin(Head))) &&
                 !isa<ReturnInst>(Join->getFirstNonPHIIt())
             ? Head
             : nullptr;
}

/// The block that ends in the small branch whose arms meet at \p BB, if nobody
/// could tell whether they had run.
static BasicBlock *headOfJoin(BasicBlock &BB, bool Traps) {
  if (!BB.hasNPredecessors(2))
    return nullptr;
  BasicBlock *Head = *pred_begin(&BB);
  if (Head->getSingleSuccessor())
    Head = Head->getSinglePredecessor();
  auto IsQuiet = [&](BasicBlock *Arm) {
    return Arm == &BB ||
           (endOfSmallArm(Arm) && all_of(*Arm, [&](Instruction &I) {
              return !I.mayHaveSideEffects() || (Traps && isSharedStore(I));
            }));
  };
  return Head && joinOf(*Head) == &BB && all_of(successors(Head), IsQuiet)
             ? Head
             : nullptr;
}

/// Whether the block of \p C can run early, and fail without its phis.
static bool canRunEarly(const Check &C) {
  BasicBlock &BB = *C.Branch->getParent();
  return all_of(drop_end(BB), [&](Instruction &I) {
    return isa<PHINode>(I)
               ? C.precedesAllUses(I)
               : !I.mayReadFromMemory() && isSafeToSpeculativelyExecute(&I);
  });
}

bool liftAboveBranch(Check &C) {
  BasicBlock &BB = *C.Branch->getParent(), *Passed = C.passed();
  BasicBlock *Head =
      BB.getSinglePredecessor() ? headOfArm(BB) : headOfJoin(BB, C.traps());
  if (!Head || !Passed->getSinglePredecessor() || !canRunEarly(C))
    return false;

  auto *Fork = cast<BranchInst>(Head->getTerminator());
  BasicBlock *Rest = Head->splitBasicBlock(Fork);
  Head->getTerminator()->eraseFromParent();
  for (Instruction &I : make_range(BB.getFirstNonPHIIt(), BB.end()))
    if (!I.isTerminator())
      I.dropUBImplyingAttrsAndMetadata();
  Head->splice(Head->end(), &BB, BB.getFirstNonPHIIt(), BB.end());
  C.failed()->replacePhiUsesWith(&BB, Head);
  C.Branch->replaceSuccessorWith(Passed, Rest);
  if (BB.getSinglePredecessor()) {
    // The select hides poison from the threads that take the other arm.
    IRBuilder<> B(C.Branch);
    Value *Taken = Fork->getCondition();
    if ((Fork->getSuccessor(0) == &BB) == C.PassesOn)
      Taken = B.CreateNot(Taken);
    C.Branch->setCondition(
        C.PassesOn ? B.CreateLogicalOr(Taken, C.Branch->getCondition())
                   : B.CreateLogicalAnd(Taken, C.Branch->getCondition()));
  }
  BranchInst::Create(Passed, &BB);
  MergeBlockIntoPredecessor(Passed);
  C = *findCheck(*Head);
  return true;
}

} // namespace ptxforge

#include "passes/bounds/BlockVote.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static bool isPlainBarrier(const Instruction &I) {
  return match(
      &I, m_Intrinsic<Intrinsic::nvvm_barrier_cta_sync_aligned_all>(m_Zero()));
}

/// Whether each thread that enters \p L waits there for the block, or panics.
static bool alwaysWaits(const Loop &L, const DominatorTree &DT) {
  SmallVector<BasicBlock *> Ends;
  L.getExitingBlocks(Ends);
  erase_if(Ends, [&](BasicBlock *BB) {
    std::optional<Check> C = findCheck(*BB);
    return C && C->traps() && L.contains(C->passed());
  });
  Ends.push_back(L.getLoopLatch());
  return any_of(L.blocks(), [&](BasicBlock *BB) {
    return any_of(*BB, isPlainBarrier) &&
           all_of(Ends, [&](BasicBlock *End) { return DT.dominates(BB, End); });
  });
}

/// Whether a thread that has not reached the loop might be waiting for \p I.
static bool maySignal(const Instruction &I) {
  if (isa<CallBase>(I) && !isa<MemIntrinsic>(I))
    return !isPlainBarrier(I) && !isAssumeLikeIntrinsic(&I) &&
           (I.mayWriteToMemory() || isConvergent(I));
  return I.mayWriteToMemory() && (I.isAtomic() || I.isVolatile());
}

/// Whether threads that do not come to \p Preheader together meet at no
/// barrier. Some programs have two loops stand for one.
static bool allComeOrLeave(BasicBlock &Preheader, const Divergent &Differing) {
  SmallPtrSet<BasicBlock *, 16> Before(from_range,
                                       inverse_depth_first(&Preheader));
  df_iterator_default_set<BasicBlock *> Seen;
  auto Waits = [](BasicBlock *BB) {
    return !isDeadEnd(*BB) && any_of(*BB, isConvergent);
  };
  for (BasicBlock *BB : Before)
    for (BasicBlock *Away : successors(BB))
      if (Differing.contains(BB->getTerminator()) && !Before.contains(Away) &&
          any_of(depth_first_ext(Away, Seen), Waits))
        return false;
  return true;
}

bool canVoteBefore(const Loop &L, const DominatorTree &DT,
                   const Divergent &Differing) {
  BasicBlock &Preheader = *L.getLoopPreheader();
  return isKernel(*Preheader.getParent()) && L.isOutermost() &&
         alwaysWaits(L, DT) &&
         none_of(L.blocks(),
                 [](BasicBlock *BB) { return any_of(*BB, maySignal); }) &&
         allComeOrLeave(Preheader, Differing);
}

} // namespace ptxforge

// An iterator's `next` yields an Option, so a block merges "done" and "not
// done" only to branch on which it was. Scalar evolution cannot count such a
// loop, and LLVM does not thread jumps for a GPU. This threads those edges,
// except in a loop that holds a barrier or a warp operation.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// What the branches that lead from \p From to \p BB say of \p Condition.
static std::optional<bool> impliedOnEdge(Value *Condition, BasicBlock &From,
                                         BasicBlock &BB) {
  if (auto *I = dyn_cast<Instruction>(Condition); I && I->getParent() == &BB)
    return std::nullopt;
  auto *Last = cast<BranchInst>(From.getTerminator());
  if (!Last->isConditional())
    return isImpliedByDomCondition(Condition, Last, BB.getDataLayout());
  return isImpliedCondition(Last->getCondition(), Condition, BB.getDataLayout(),
                            Last->getSuccessor(0) == &BB);
}

/// Where \p BB branches when it is entered from \p From, if that is known.
static BasicBlock *knownTarget(BasicBlock &BB, BasicBlock &From) {
  auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Branch || !Branch->isConditional() ||
      !isa<BranchInst>(From.getTerminator()) ||
      count(successors(&From), &BB) != 1)
    return nullptr;
  // InstCombine replaces a phi of true and false by the test that chose it.
  if (std::optional<bool> Holds =
          impliedOnEdge(Branch->getCondition(), From, BB))
    return Branch->getSuccessor(!*Holds);
  Value *Condition = Branch->getCondition()->DoPHITranslation(&BB, &From);
  if (auto *Compare = dyn_cast<ICmpInst>(Branch->getCondition());
      Compare && Compare->getParent() == &BB &&
      isa<Constant>(Compare->getOperand(1)) &&
      isa<PHINode>(Compare->getOperand(0)))
    Condition =
        simplifyICmpInst(Compare->getPredicate(),
                         Compare->getOperand(0)->DoPHITranslation(&BB, &From),
                         Compare->getOperand(1), BB.getDataLayout());
  auto *Known = dyn_cast_or_null<ConstantInt>(Condition);
  return Known ? Branch->getSuccessor(Known->isZero()) : nullptr;
}

static void threadEdge(BasicBlock &From, BasicBlock &BB, BasicBlock &To) {
  assert(none_of(BB, isConvergent) && "the block is copied into one arm");
  ValueToValueMapTy Copies;
  DomTreeUpdater NoUpdates(DomTreeUpdater::UpdateStrategy::Lazy);
  BasicBlock *Bypass = DuplicateInstructionsInSplitBetween(
      &BB, &From, BB.getTerminator(), Copies, NoUpdates);
  for (PHINode &Phi : To.phis()) {
    Value *Incoming = Phi.getIncomingValueForBlock(&BB);
    Phi.addIncoming(Copies.count(Incoming) ? Copies[Incoming]
                                           : WeakTrackingVH(Incoming),
                    Bypass);
  }
  BB.removePredecessor(Bypass, /*KeepOneInputPHIs=*/true);
  Bypass->getTerminator()->setSuccessor(0, &To);

  for (Instruction &I : drop_end(BB))
    joinCopies(I, *Copies[&I], *Bypass);
}

/// The blocks that hand \p BB a null which it assumes to be none, as
/// `next().unwrap_unchecked()` does. SimplifyCFG knows only the comparison that
/// LLVM 22 writes for this.
static SmallVector<BasicBlock *> impossibleEntries(BasicBlock &BB) {
  SmallVector<BasicBlock *> Entries;
  for (Instruction &I : BB) {
    if (!isGuaranteedToTransferExecutionToSuccessor(&I))
      break;
    auto *Assume = dyn_cast<AssumeInst>(&I);
    if (!Assume || Assume->getNumOperandBundles() != 1 ||
        Assume->getOperandBundleAt(0).getTagName() != "nonnull")
      continue;
    auto *Phi = dyn_cast<PHINode>(Assume->getOperandBundleAt(0).Inputs[0]);
    if (Phi && Phi->getParent() == &BB)
      for (Use &U : Phi->incoming_values())
        if (isa<ConstantPointerNull>(U))
          Entries.push_back(Phi->getIncomingBlock(U));
  }
  return Entries;
}

bool threadIterators(Function &F, FunctionAnalysisManager &FAM) {
  constexpr size_t MaxCopied = 8;
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  SmallVector<BasicBlock *> Candidates;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (holdsConvergent(*L))
      continue;
    // Threading past a header would give its loop a second entry.
    for (BasicBlock *BB : drop_begin(L->blocks()))
      if (Loops.getLoopFor(BB) == L &&
          !hasNItemsOrMore(BB->getFirstNonPHIIt(), BB->end(), MaxCopied))
        Candidates.push_back(BB);
  }
  bool Changed = false;
  for (BasicBlock *BB : Candidates) {
    for (BasicBlock *From : impossibleEntries(*BB)) {
      if (count(successors(From), BB) != 1 || BB->getSinglePredecessor())
        continue;
      changeToUnreachable(
          SplitBlockPredecessors(BB, From, "")->getTerminator());
      Changed = true;
    }
    for (BasicBlock *From : SmallVector<BasicBlock *>(predecessors(BB))) {
      BasicBlock *To = knownTarget(*BB, *From);
      if (!To || BB->getSinglePredecessor())
        continue;
      threadEdge(*From, *BB, *To);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge

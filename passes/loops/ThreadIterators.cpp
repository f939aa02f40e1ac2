// An iterator's `next` yields an Option, so a block merges "done" and "not
// done" only to branch on which it was; so does any enum that is made and then
// matched. Scalar evolution cannot count such a loop. LLVM's jump threading
// mends that, but declines to run for a GPU. This runs it all the same: it
// copies no barrier or warp operation, and gives no loop a second entry.

#include "passes/Passes.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/TargetLibraryInfo.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Scalar/JumpThreading.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// The pointer that \p I assumes not to be null. LLVM 22 writes a comparison,
/// and LLVM 23 a bundle.
static Value *assumedNotNull(Instruction &I) {
  auto *Assume = dyn_cast<AssumeInst>(&I);
  if (!Assume)
    return nullptr;
  if (Assume->getNumOperandBundles() == 1 &&
      Assume->getOperandBundleAt(0).getTagName() == "nonnull")
    return Assume->getOperandBundleAt(0).Inputs[0];
  Value *Pointer = nullptr;
  return match(Assume->getArgOperand(0),
               m_SpecificICmp(CmpInst::ICMP_NE, m_Value(Pointer), m_Zero()))
             ? Pointer
             : nullptr;
}

/// The blocks that hand \p BB a null which it assumes to be none, as
/// `next().unwrap_unchecked()` does. SimplifyCFG sees only some of them.
static SmallVector<BasicBlock *> impossibleEntries(BasicBlock &BB) {
  SmallVector<BasicBlock *> Entries;
  for (Instruction &I : BB) {
    if (!isGuaranteedToTransferExecutionToSuccessor(&I))
      break;
    auto *Phi = dyn_cast_or_null<PHINode>(assumedNotNull(I));
    if (Phi && Phi->getParent() == &BB)
      for (Use &U : Phi->incoming_values())
        if (isa<ConstantPointerNull>(U))
          Entries.push_back(Phi->getIncomingBlock(U));
  }
  return Entries;
}

static bool dropImpossibleEntries(Function &F) {
  bool Changed = false;
  for (BasicBlock &BB : F) {
    if (!isa<PHINode>(BB.front()))
      continue;
    for (BasicBlock *From : impossibleEntries(BB)) {
      if (count(successors(From), &BB) != 1 || BB.getSinglePredecessor())
        continue;
      changeToUnreachable(
          SplitBlockPredecessors(&BB, From, "")->getTerminator());
      Changed = true;
    }
  }
  return Changed;
}

bool threadIterators(Function &F, FunctionAnalysisManager &FAM) {
  if (none_of(F, [](const BasicBlock &BB) {
        return BB.hasNPredecessorsOrMore(2) && !succ_empty(&BB);
      }))
    return false;
  bool Changed = dropImpossibleEntries(F);
  if (Changed)
    FAM.invalidate(F, PreservedAnalyses::none());
  // A warp that divides runs each copy of a block in turn.
  constexpr int MaxCopied = 2;
  Changed |= JumpThreadingPass(MaxCopied).runImpl(
      F, &FAM, &FAM.getResult<TargetLibraryAnalysis>(F),
      &FAM.getResult<TargetIRAnalysis>(F), &FAM.getResult<LazyValueAnalysis>(F),
      &FAM.getResult<AAManager>(F),
      std::make_unique<DomTreeUpdater>(FAM.getResult<DominatorTreeAnalysis>(F),
                                       DomTreeUpdater::UpdateStrategy::Lazy),
      nullptr, nullptr);
  return Changed;
}

} // namespace ptxforge

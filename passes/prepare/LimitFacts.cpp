// To learn about a value, LLVM goes through every assumption that names it and,
// in InstCombine, through every branch that tests it. With thousands of either,
// that takes time in the square of their number. A fact can always be
// forgotten, so it is told of only so many.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/DomConditionCache.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MostFacts = 256;

/// SROA makes an assumption of each such load, once it has searched the others.
bool thinNonNull(Function &F, AnalysisManager<Function> &) {
  SmallDenseMap<const Value *, size_t> Counts;
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (!isa<LoadInst>(I) || !I.hasMetadata(LLVMContext::MD_nonnull))
      continue;
    const Value *Slot = I.getOperand(0)->stripInBoundsConstantOffsets();
    if (isa<AllocaInst>(Slot) && ++Counts[Slot] > MostFacts) {
      I.setMetadata(LLVMContext::MD_nonnull, nullptr);
      Changed = true;
    }
  }
  return Changed;
}

bool thinAssumptions(Function &F, AnalysisManager<Function> &FAM) {
  auto &Cache = FAM.getResult<AssumptionAnalysis>(F);
  if (Cache.assumptions().size() <= MostFacts)
    return false;
  DenseMap<Value *, size_t> Counts;
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    auto *Assume = dyn_cast<AssumeInst>(&I);
    // Alignment decides how wide an access is.
    if (!Assume || Assume->countOperandBundlesOfType("align"))
      continue;
    bool IsSurplus = false;
    auto Count = [&](Value *V) { IsSurplus |= ++Counts[V] > MostFacts; };
    if (Assume->hasOperandBundles() && Assume->getNumTotalBundleOperands())
      Count(Assume->getOperand(Assume->getBundleOperandsStartIndex()));
    else
      findValuesAffectedByCondition(Assume->getArgOperand(0), true, Count);
    if (IsSurplus)
      Assume->eraseFromParent();
    Changed |= IsSurplus;
  }
  if (Changed)
    Cache.clear();
  return Changed;
}

// LLVM has no option for the branches. The link puts the second of these in
// front of DomConditionCache::registerBranch, which is the first.
void registerBranch(DomConditionCache *,
                    Instruction *) asm("__real_" PTXFORGE_REGISTER_BRANCH);
// NOLINTNEXTLINE(misc-use-internal-linkage)
void registerFewBranches(DomConditionCache *,
                         Instruction *) asm("__wrap_" PTXFORGE_REGISTER_BRANCH);

void registerFewBranches(DomConditionCache *Cache, Instruction *Branch) {
  bool IsSurplus = false;
  findValuesAffectedByCondition(
      cast<BranchInst>(Branch)->getCondition(), false, [&](Value *V) {
        IsSurplus |= Cache->conditionsFor(V).size() >= MostFacts;
      });
  if (!IsSurplus)
    registerBranch(Cache, Branch);
}

} // namespace ptxforge

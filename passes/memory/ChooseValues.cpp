// `iter().min()` and its kin carry a reference to the best element, and read
// through it at each step. Unrolled, that is a chain of choices among
// addresses, and each load waits for the last. But all those elements have been
// loaded: the same choices are made among their values.

#include "passes/Passes.h"
#include "passes/memory/Clobbers.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

static bool isPlainLoad(const Value *V) {
  return isa<LoadInst>(V) && cast<LoadInst>(V)->isSimple();
}

/// An earlier load from \p Pointer, after which nothing may write what \p Later
/// reads.
static LoadInst *findEarlier(Value *Pointer, LoadInst &Later,
                             FunctionAnalysisManager &FAM) {
  if (!isa<Instruction, Argument>(Pointer))
    return nullptr;
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(*Later.getFunction());
  for (User *U : Pointer->users()) {
    auto *Load = dyn_cast<LoadInst>(U);
    if (Load && Load->isSimple() && Load->getType() == Later.getType() &&
        DT.dominates(Load, &Later) && readsTheSameAt(Later, *Load, FAM))
      return Load;
  }
  return nullptr;
}

/// What \p Later would read from \p Pointer, if that is known.
static Value *valueAt(Value *Pointer, LoadInst &Later,
                      FunctionAnalysisManager &FAM, unsigned Depth) {
  if (LoadInst *Earlier = findEarlier(Pointer, Later, FAM)) {
    combineMetadataForCSE(Earlier, &Later, /*DoesKMove=*/false);
    return Earlier;
  }
  auto *Choice = dyn_cast<SelectInst>(Pointer);
  if (!Choice || Depth == 0)
    return nullptr;
  Value *If = valueAt(Choice->getTrueValue(), Later, FAM, Depth - 1);
  Value *Else =
      If ? valueAt(Choice->getFalseValue(), Later, FAM, Depth - 1) : nullptr;
  return Else ? IRBuilder<>(&Later).CreateSelect(Choice->getCondition(), If,
                                                 Else)
              : nullptr;
}

bool chooseValues(Function &F, FunctionAnalysisManager &FAM) {
  // A load is left in place until the end, for the next link of its chain.
  SmallVector<std::pair<Instruction *, WeakTrackingVH>> Known;
  for (BasicBlock &BB : F)
    for (Instruction &I : BB)
      if (isPlainLoad(&I) && isa<SelectInst>(I.getOperand(0)))
        if (Value *V = valueAt(I.getOperand(0), cast<LoadInst>(I), FAM, 3))
          Known.emplace_back(&I, V);
  for (auto &[Load, V] : Known)
    replaceAndErase(*Load, V);
  return !Known.empty();
}

} // namespace ptxforge

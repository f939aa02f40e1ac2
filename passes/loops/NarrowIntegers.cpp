// Rust counts in usize, and a GPU takes two or more instructions for what it
// does to 64 bits. Values that are known to fit are worked out in 32.
//
// Nearly all fit if the lengths and other sizes among the parameters do, since
// an index that has passed its check is less. So a function that would gain
// tests its sizes first, and leaves larger ones to a second body. In a kernel
// all threads take the same one, and so meet the same copy of a barrier.

#include "passes/Passes.h"
#include "passes/loops/NarrowPlan.h"
#include "passes/loops/Sizes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptxforge {

static bool mayGetSecondBody(Function &F) {
  constexpr unsigned MaxSize = 4000;
  return !F.hasOptSize() && F.getInstructionCount() <= MaxSize &&
         size_t(range_size(depth_first(&F))) == F.size() &&
         all_of(instructions(F), [&](const Instruction &I) {
           return canBeCopied(I) && (isKernel(F) || canPartWarp(I));
         });
}

bool narrowIntegers(Function &F, FunctionAnalysisManager &FAM) {
  // A second body must save one instruction in so many, after its test.
  constexpr unsigned Share = 50, CostOfTest = 4;
  NarrowPlan Sure(F, {}, FAM);
  SmallVector<Value *> Sizes;
  if (mayGetSecondBody(F))
    Sizes = findSizes(F, FAM.getResult<LoopAnalysis>(F));
  if (Sizes.empty())
    return Sure.carryOut();
  NarrowPlan Hoped(F, Sizes, FAM);
  if (Hoped.saved() <
      Sure.saved() + CostOfTest + Sizes.size() + Sure.work() / Share)
    return Sure.carryOut();
  requireSmall(F, Sizes);
  Hoped.carryOut();
  return true;
}

} // namespace ptxforge

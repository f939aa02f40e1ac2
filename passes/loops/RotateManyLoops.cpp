// After it has rotated a loop, LLVM's pass mends the dominator tree and the
// graph of memory accesses for all that follows the loop. With hundreds of
// loops in a row, that takes time in the square of their number. So those are
// rotated beforehand, in the same way, with neither at hand.

#include "passes/Passes.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/SimplifyQuery.h"
#include "llvm/Analysis/TargetTransformInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/LoopRotationUtils.h"
#include "llvm/Transforms/Utils/LoopSimplify.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MostLoopsRotatedSingly = 128;
/// As in LLVM's pass.
static constexpr unsigned LargestCopiedHeader = 16;

bool rotateManyLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  if (Loops.getLoopsInPreorder().size() <= MostLoopsRotatedSingly)
    return false;
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &Assumptions = FAM.getResult<AssumptionAnalysis>(F);
  auto &Costs = FAM.getResult<TargetIRAnalysis>(F);
  for (Loop *L : Loops)
    simplifyLoop(L, &DT, &Loops, nullptr, &Assumptions, nullptr, false);
  for (Loop *L : Loops)
    formLCSSARecursively(*L, DT, &Loops, nullptr);
  // An outer loop's header may change with the work on those inside it.
  for (Loop *L : Loops.getLoopsInPreorder())
    if (L->isInnermost())
      LoopRotation(L, &Loops, &Costs, &Assumptions, nullptr, nullptr, nullptr,
                   SimplifyQuery(F.getDataLayout()), /*RotationOnly=*/false,
                   LargestCopiedHeader, /*IsUtilMode=*/false);
  return true;
}

} // namespace ptxforge

#include "passes/utils/Scev.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace ptxforge {

bool divides(const SCEV *S) {
  return !isa<SCEVCouldNotCompute>(S) &&
         SCEVExprContains(S, [](const SCEV *Part) {
           const auto *Division = dyn_cast<SCEVUDivExpr>(Part);
           return Division && !isa<SCEVConstant>(Division->getRHS());
         });
}

} // namespace ptxforge

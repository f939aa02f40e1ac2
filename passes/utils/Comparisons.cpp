#include "passes/utils/Comparisons.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

std::optional<Comparison> asLess(Value *V, bool Holds) {
  auto *Compare = dyn_cast<ICmpInst>(V);
  if (!Compare)
    return std::nullopt;
  CmpInst::Predicate Predicate =
      Holds ? Compare->getPredicate() : Compare->getInversePredicate();
  if (ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate))
    return {{CmpInst::getSwappedPredicate(Predicate), Compare->getOperand(1),
             Compare->getOperand(0)}};
  return {{Predicate, Compare->getOperand(0), Compare->getOperand(1)}};
}

} // namespace ptxforge

#include "passes/utils/Comparisons.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

std::optional<Comparison> asLess(Value *V, bool Holds) {
  if (Value *Opposite = nullptr; match(V, m_Not(m_Value(Opposite)))) {
    V = Opposite;
    Holds = !Holds;
  }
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

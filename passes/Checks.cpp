#include "passes/Checks.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

bool isDeadEnd(const BasicBlock &BB) {
  constexpr unsigned MaxSteps = 8;
  const BasicBlock *Step = &BB;
  for (unsigned Count = 0; Step && Count < MaxSteps; ++Count) {
    if (isa<UnreachableInst>(Step->getTerminator()))
      return true;
    Step = Step->getUniqueSuccessor();
  }
  return false;
}

BasicBlock *Check::passed() const { return Branch->getSuccessor(!PassesOn); }

std::optional<Check> findCheck(BasicBlock &BB) {
  auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Branch || !Branch->isConditional())
    return std::nullopt;
  bool PassesOn = isDeadEnd(*Branch->getSuccessor(1));
  if (PassesOn == isDeadEnd(*Branch->getSuccessor(0)))
    return std::nullopt;

  constexpr size_t MaxTerms = 64;
  Check Found{Branch, PassesOn, {}};
  SmallVector<Value *> Pending = {Branch->getCondition()};
  while (!Pending.empty()) {
    Value *Term = Pending.pop_back_val(), *Left = nullptr, *Right = nullptr;
    if (Pending.size() + Found.Terms.size() < MaxTerms &&
        (PassesOn ? match(Term, m_LogicalAnd(m_Value(Left), m_Value(Right)))
                  : match(Term, m_LogicalOr(m_Value(Left), m_Value(Right)))))
      Pending.append({Right, Left});
    else
      Found.Terms.push_back(Term);
  }
  return Found;
}

} // namespace ptxforge

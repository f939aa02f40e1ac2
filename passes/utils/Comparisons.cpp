#include "passes/utils/Comparisons.h"
#include "llvm/IR/Dominators.h"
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

void addFacts(Value *Condition, bool Holds,
              SmallVectorImpl<Comparison> &Facts) {
  constexpr size_t MaxSteps = 16;
  SmallVector<Value *> Parts = {Condition};
  for (size_t Next = 0; Next < std::min(Parts.size(), MaxSteps); ++Next) {
    Value *Part = Parts[Next], *Left = nullptr, *Right = nullptr;
    if (Holds ? match(Part, m_LogicalAnd(m_Value(Left), m_Value(Right)))
              : match(Part, m_LogicalOr(m_Value(Left), m_Value(Right))))
      Parts.append({Left, Right});
    else if (std::optional<Comparison> Form = asLess(Part, Holds))
      Facts.push_back(*Form);
  }
}

void addFactsOfEdge(BasicBlock &From, const BasicBlock &To,
                    SmallVectorImpl<Comparison> &Facts) {
  if (auto *Branch = dyn_cast<BranchInst>(From.getTerminator());
      Branch && Branch->isConditional())
    addFacts(Branch->getCondition(), Branch->getSuccessor(0) == &To, Facts);
}

SmallVector<Comparison> factsAt(BasicBlock &BB, const DominatorTree &DT) {
  constexpr unsigned MaxSteps = 16;
  SmallVector<Comparison> Facts;
  const DomTreeNode *Node = DT.getNode(&BB);
  for (unsigned Step = 0; Node && Step < MaxSteps;
       ++Step, Node = Node->getIDom())
    if (BasicBlock *From = Node->getBlock()->getSinglePredecessor())
      addFactsOfEdge(*From, *Node->getBlock(), Facts);
  return Facts;
}

void addFactsOf(PHINode &Counter, const DominatorTree &DT,
                SmallVectorImpl<Comparison> &Facts) {
  if (Counter.getNumIncomingValues() != 2 || all_equal(Counter.blocks()))
    return;
  std::array<SmallVector<Comparison>, 2> Ways;
  for (auto [Known, From] : zip(Ways, Counter.blocks())) {
    Known = factsAt(*From, DT);
    addFactsOfEdge(*From, *Counter.getParent(), Known);
  }
  for (auto [Is, Value, Bound] : Ways[0])
    if (Value == Counter.getIncomingValue(0) &&
        DT.dominates(Bound, &Counter.getParent()->front()) &&
        is_contained(Ways[1],
                     Comparison{Is, Counter.getIncomingValue(1), Bound}))
      Facts.push_back({Is, &Counter, Bound});
}

const Comparison *findBound(Value *Index, ArrayRef<Comparison> Facts,
                            function_ref<bool(Value *)> Accepts) {
  const Comparison *Found = find_if(Facts, [&](const Comparison &Fact) {
    return Fact.Predicate == CmpInst::ICMP_ULT &&
           match(Index, m_ZExtOrSelf(m_Specific(Fact.Left))) &&
           Accepts(Fact.Right);
  });
  return Found == Facts.end() ? nullptr : Found;
}

} // namespace ptxforge

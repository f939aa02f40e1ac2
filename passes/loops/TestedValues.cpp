#include "passes/loops/TestedValues.h"
#include "passes/utils/Comparisons.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

TestedValues::TestedValues(Function &F, const DominatorTree &DT) : DT(DT) {
  for (BasicBlock &From : F) {
    if (!DT.isReachableFromEntry(&From) || From.getUniqueSuccessor())
      continue;
    Instruction *End = From.getTerminator();
    if (auto *Switch = dyn_cast<SwitchInst>(End)) {
      // A test for zero is often one of several cases.
      BasicBlock *To = Switch->getDefaultDest();
      for (const auto &Case : Switch->cases())
        if (Case.getCaseValue()->isZero() && Case.getCaseSuccessor() != To)
          add(Switch->getCondition(),
              {&From, To, CmpInst::ICMP_NE, Case.getCaseValue(),
               DT.dominates(BasicBlockEdge(&From, To), To)});
      continue;
    }
    for (BasicBlock *To : successors(End)) {
      if (succ_empty(To) && isa<UnreachableInst>(To->getTerminator()))
        continue;
      SmallVector<Comparison> Found;
      addFactsOfEdge(From, *To, Found);
      bool IsOnlyWay =
          !Found.empty() && DT.dominates(BasicBlockEdge(&From, To), To);
      for (auto [Is, Left, Right] : Found) {
        add(Left, {&From, To, Is, Right, IsOnlyWay});
        add(Right,
            {&From, To, CmpInst::getSwappedPredicate(Is), Left, IsOnlyWay});
      }
    }
  }
}

void TestedValues::add(Value *V, const Fact &F) {
  // Each use of a value goes through all its facts.
  constexpr size_t MaxFacts = 24;
  if (isa<Constant>(V) || !V->getType()->isIntegerTy() ||
      Facts[V].size() == MaxFacts)
    return;
  Facts[V].push_back(F);
  if (auto *Extension = dyn_cast<ZExtInst>(V))
    add(Extension->getOperand(0), F);
  // No number is greater than itself with more bits set.
  if (auto *Bits = dyn_cast<BinaryOperator>(V);
      Bits && Bits->getOpcode() == Instruction::Or && Bits->hasOneUse() &&
      (F.Is == CmpInst::ICMP_ULT || F.Is == CmpInst::ICMP_ULE))
    for (Value *Part : Bits->operands())
      add(Part, F);
}

ArrayRef<TestedValues::Fact> TestedValues::about(Value *V) const {
  auto Found = Facts.find(V);
  return Found == Facts.end() ? ArrayRef<Fact>() : ArrayRef(Found->second);
}

bool TestedValues::holds(const Fact &F, const BasicBlock *BB,
                         const BasicBlock *Next) const {
  return (F.From == BB && F.To == Next) ||
         (F.IsOnlyWay && DT.dominates(F.To, BB));
}

} // namespace ptxforge

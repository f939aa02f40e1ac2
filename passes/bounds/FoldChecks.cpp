// Drops the terms of checks that the tests on the way have settled, as those on
// a shared array in `if t < 16 { tree[2 * t + 1] }`.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/RangesAt.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

bool foldChecks(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (BasicBlock *BB : depth_first(&F)) {
    std::optional<Check> C = findCheck(*BB);
    if (!C)
      continue;
    RangesAt Ranges(*BB, FAM.getResult<DominatorTreeAnalysis>(F));
    size_t Before = C->Terms.size();
    erase_if(C->Terms, [&](Value *Term) {
      std::optional<Comparison> Passes = asLess(Term, C->PassesOn);
      return Passes && Passes->Left->getType()->isIntegerTy() &&
             Ranges.of(Passes->Left)
                 .icmp(Passes->Predicate, Ranges.of(Passes->Right));
    });
    if (C->Terms.size() == Before)
      continue;
    IRBuilder<> B(C->Branch);
    Value *Rest = B.getInt1(C->PassesOn);
    for (auto [Number, Term] : enumerate(reverse(C->Terms)))
      Rest = Number == 0 ? Term
                         : B.CreateLogicalOp(C->PassesOn ? Instruction::And
                                                         : Instruction::Or,
                                             Term, Rest);
    C->Branch->setCondition(Rest);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

// The inliner turns what a function's `&` and `&mut` promise into alias scopes,
// which hold for one call. If that call is in a loop, EarlyCSE, GVN and LICM
// take them to hold from one iteration to the next too, and a load misses what
// an earlier call has stored. It is LLVM's issue 223170.
//
// So no access is said to lie outside a scope that starts in a loop.

#include "passes/Passes.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

bool dropLoopScopes(Function &F, AnalysisManager<Function> &) {
  if (none_of(instructions(F), IsaPred<NoAliasScopeDeclInst>))
    return false;
  SmallPtrSet<const Metadata *, 16> Repeated;
  for (auto Cycle = scc_begin(&F); !Cycle.isAtEnd(); ++Cycle) {
    if (!Cycle.hasCycle())
      continue;
    for (BasicBlock *BB : *Cycle)
      for (Instruction &I : make_early_inc_range(*BB))
        if (auto *Start = dyn_cast<NoAliasScopeDeclInst>(&I)) {
          Repeated.insert(Start->getScopeList()->getOperand(0));
          Start->eraseFromParent();
        }
  }
  if (Repeated.empty())
    return false;

  // Many accesses share a list.
  SmallDenseMap<MDNode *, MDNode *> Shortened;
  for (Instruction &I : instructions(F)) {
    MDNode *List = I.getMetadata(LLVMContext::MD_noalias);
    if (!List)
      continue;
    auto [Entry, IsNew] = Shortened.try_emplace(List);
    if (IsNew) {
      SmallVector<Metadata *> Kept(List->operands());
      erase_if(Kept, [&](Metadata *Scope) { return Repeated.contains(Scope); });
      Entry->second =
          Kept.empty() ? nullptr : MDNode::get(F.getContext(), Kept);
    }
    I.setMetadata(LLVMContext::MD_noalias, Entry->second);
  }
  return true;
}

} // namespace ptxforge

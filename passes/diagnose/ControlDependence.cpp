// A side of a branch decides the blocks that post-dominate it, up to the one
// that post-dominates the branch. LLVM's tree takes a trap for an exit, so this
// finds post-dominators by the iteration of Cooper, Harvey and Kennedy.

#include "passes/diagnose/ControlDependence.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {
namespace {
/// The blocks that can return, numbered so that each has a lower number than
/// its post-dominators. One more number stands for the caller.
struct PostDominators {
  explicit PostDominators(const Function &F);
  unsigned meet(unsigned A, unsigned B) const {
    while (A != B)
      if (A < B)
        A = Parents[A];
      else
        B = Parents[B];
    return A;
  }

  static constexpr unsigned Unknown = UINT_MAX;
  std::vector<const BasicBlock *> Blocks;
  DenseMap<const BasicBlock *, unsigned> Numbers;
  std::vector<unsigned> Parents;
};
} // namespace

PostDominators::PostDominators(const Function &F) {
  SmallPtrSet<const BasicBlock *, 32> Seen;
  for (const BasicBlock &Exit : F)
    if (isa<ReturnInst>(Exit.getTerminator()))
      for (const BasicBlock *BB : post_order_ext(Inverse(&Exit), Seen)) {
        Numbers[BB] = Blocks.size();
        Blocks.push_back(BB);
      }
  Parents.assign(Blocks.size(), Unknown);
  for (bool Changed = true; std::exchange(Changed, false);) {
    for (unsigned Number : reverse(seq<unsigned>(Blocks.size()))) {
      unsigned Parent = succ_empty(Blocks[Number]) ? Blocks.size() : Unknown;
      for (const BasicBlock *Next : successors(Blocks[Number]))
        if (auto After = Numbers.find(Next);
            After != Numbers.end() && Parents[After->second] != Unknown)
          Parent =
              Parent == Unknown ? After->second : meet(Parent, After->second);
      Changed |= std::exchange(Parents[Number], Parent) != Parent;
    }
  }
}

ControlDependence::ControlDependence(const Function &F) {
  PostDominators Tree(F);
  for (const BasicBlock &BB : F)
    Nodes.try_emplace(&BB);
  for (auto [Branch, Join] : zip_equal(Tree.Blocks, Tree.Parents)) {
    for (const BasicBlock *Next : SmallSetVector<const BasicBlock *, 2>(
             from_range, successors(Branch))) {
      ControlEdge Side;
      for (unsigned Under = Tree.Numbers.lookup_or(Next, Join); Under != Join;
           Under = Tree.Parents[Under]) {
        Side.push_back(Tree.Blocks[Under]);
        Nodes[Side.back()].Branches.push_back(Branch);
      }
      if (!Side.empty())
        Nodes[Branch].Sides.push_back(std::move(Side));
    }
  }
}

ArrayRef<ControlEdge>
ControlDependence::sidesOf(const BasicBlock &Branch) const {
  return Nodes.at(&Branch).Sides;
}

ArrayRef<const BasicBlock *>
ControlDependence::branchesOver(const BasicBlock &Block) const {
  return Nodes.at(&Block).Branches;
}

} // namespace ptxforge

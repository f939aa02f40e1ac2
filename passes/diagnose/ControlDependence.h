#ifndef PTXFORGE_PASSES_DIAGNOSE_CONTROLDEPENDENCE_H
#define PTXFORGE_PASSES_DIAGNOSE_CONTROLDEPENDENCE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"

namespace llvm {
class BasicBlock;
class Function;
} // namespace llvm

namespace ptxforge {

/// The blocks that must run if one side of a branch is taken, and need not
/// otherwise.
using ControlEdge = llvm::SmallVector<const llvm::BasicBlock *, 2>;

/// Which branch directly decides whether each block runs. Only the paths on
/// which the function returns count, so a check that traps decides nothing.
class ControlDependence {
public:
  explicit ControlDependence(const llvm::Function &F);

  llvm::ArrayRef<ControlEdge> sidesOf(const llvm::BasicBlock &Branch) const;
  llvm::ArrayRef<const llvm::BasicBlock *>
  branchesOver(const llvm::BasicBlock &Block) const;

private:
  struct Node {
    llvm::SmallVector<ControlEdge, 0> Sides;
    llvm::SmallVector<const llvm::BasicBlock *, 1> Branches;
  };
  llvm::DenseMap<const llvm::BasicBlock *, Node> Nodes;
};

} // namespace ptxforge

#endif

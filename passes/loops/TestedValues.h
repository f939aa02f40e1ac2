#ifndef PTXFORGE_PASSES_LOOPS_TESTEDVALUES_H
#define PTXFORGE_PASSES_LOOPS_TESTEDVALUES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/CmpPredicate.h"

namespace llvm {
class BasicBlock;
class DominatorTree;
class Function;
class Value;
} // namespace llvm

namespace ptxforge {

/// What the branches of a function say of its integers.
class TestedValues {
public:
  /// On the way from From to To, the value has the relation Is to Other. If
  /// Other is wider, that is with zeros in front.
  struct Fact {
    const llvm::BasicBlock *From, *To;
    llvm::CmpInst::Predicate Is;
    llvm::Value *Other;
    /// Whether there is no other way to what To dominates.
    bool IsOnlyWay;
  };

  TestedValues(llvm::Function &F, const llvm::DominatorTree &DT);
  llvm::ArrayRef<Fact> about(llvm::Value *V) const;

  /// Whether \p F holds in \p BB, or on the way from there to \p Next.
  bool holds(const Fact &F, const llvm::BasicBlock *BB,
             const llvm::BasicBlock *Next = nullptr) const;

private:
  void add(llvm::Value *V, const Fact &F);

  const llvm::DominatorTree &DT;
  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Fact, 2>> Facts;
};

} // namespace ptxforge

#endif

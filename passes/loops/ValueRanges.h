#ifndef PTXFORGE_PASSES_LOOPS_VALUERANGES_H
#define PTXFORGE_PASSES_LOOPS_VALUERANGES_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/IR/ConstantRange.h"

namespace llvm {
class BasicBlock;
class DominatorTree;
class Function;
class Instruction;
class Loop;
class LoopInfo;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace ptxforge {

/// The numbers that 32 bits hold, without a sign or with one, and with both.
llvm::ConstantRange unsignedWords();
llvm::ConstantRange signedWords();
llvm::ConstantRange smallWords();

/// What the branches of a function say of its 64-bit integers.
class TestedValues {
public:
  /// On the way from From to To, the value has the relation Is to Other.
  struct Fact {
    const llvm::BasicBlock *From, *To;
    llvm::CmpInst::Predicate Is;
    llvm::Value *Other;
  };

  explicit TestedValues(llvm::Function &F);
  llvm::ArrayRef<Fact> about(llvm::Value *V) const;

private:
  void note(llvm::Value *Condition, bool Holds, const llvm::BasicBlock &From,
            const llvm::BasicBlock &To, unsigned Depth = 4);

  llvm::DenseMap<llvm::Value *, llvm::SmallVector<Fact, 2>> Facts;
};

/// The ranges of the 64-bit integers that a loop computes or uses, unless they
/// are poison.
class ValueRanges {
public:
  /// Takes the invariants \p Small to be among smallWords().
  ValueRanges(llvm::Loop &L, llvm::ArrayRef<llvm::Value *> Small,
              const TestedValues &Tested, llvm::LoopInfo &Loops,
              const llvm::DominatorTree &DT, llvm::ScalarEvolution &SE);

  /// The range of \p V in \p BB, and on the way from there to \p Next.
  llvm::ConstantRange at(llvm::Value *V, const llvm::BasicBlock *BB,
                         const llvm::BasicBlock *Next = nullptr);

private:
  llvm::ConstantRange anywhere(llvm::Value *V);
  llvm::ConstantRange resultOf(llvm::Instruction &I);
  bool sweep(bool Widens);

  const TestedValues &Tested;
  const llvm::DominatorTree &DT;
  llvm::ScalarEvolution &SE;
  /// The blocks in reverse post-order, and the place of each.
  llvm::SmallVector<llvm::BasicBlock *> Blocks;
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Places;
  /// How many of them have been reached.
  unsigned Reached = 0;
  llvm::DenseMap<llvm::Value *, llvm::ConstantRange> Known;
};

} // namespace ptxforge

#endif

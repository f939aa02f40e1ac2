#ifndef PTXFORGE_PASSES_LOOPS_VALUERANGES_H
#define PTXFORGE_PASSES_LOOPS_VALUERANGES_H

#include "passes/Passes.h"
#include "passes/loops/LoopCounts.h"
#include "passes/loops/TestedValues.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/IR/ConstantRange.h"

namespace llvm {
class Instruction;
class Loop;
class LoopInfo;
class PHINode;
} // namespace llvm

namespace ptxforge {

/// The numbers that 32 bits hold, without a sign or with one, and with both.
llvm::ConstantRange unsignedWords();
llvm::ConstantRange signedWords();
llvm::ConstantRange smallWords();

/// The ranges of a function's integers, unless they are poison. They take
/// `undef` for zero.
class ValueRanges {
public:
  /// Takes the 64-bit values \p Small to be among smallWords().
  ValueRanges(llvm::Function &F, llvm::ArrayRef<llvm::Value *> Small,
              llvm::AnalysisManager<llvm::Function> &FAM);

  /// The range of \p V in \p BB, and on the way from there to \p Next.
  llvm::ConstantRange at(llvm::Value *V, const llvm::BasicBlock *BB,
                         const llvm::BasicBlock *Next = nullptr) {
    return at(V, {BB, Next}, MaxDepth);
  }

  /// A freeze may turn poison into any number. If its operand is otherwise a
  /// word, the ranges take it to be one too, and it has to be narrowed.
  bool isWordFreeze(const llvm::Instruction &I) const {
    return WordFreezes.contains(&I);
  }

private:
  /// How many steps back a range is worked out anew for a place.
  static constexpr unsigned MaxDepth = 2;

  struct Place {
    const llvm::BasicBlock *Block, *Next = nullptr;
  };

  llvm::ConstantRange at(llvm::Value *V, Place Where, unsigned Depth);
  llvm::ConstantRange anywhere(llvm::Value *V) const;
  bool isAtMost(llvm::Value *Less, llvm::Value *More, Place Where) const;
  bool isIdleFreeze(const llvm::Instruction &I) const;
  llvm::ConstantRange resultAt(llvm::Instruction &I, Place Where,
                               unsigned Depth);
  llvm::ConstantRange resultOfPhi(llvm::PHINode &Phi, bool OnEntry = false);
  llvm::ConstantRange growth(llvm::Value *V, llvm::PHINode &Counter,
                             unsigned Depth);
  llvm::ConstantRange boundOfCounter(llvm::PHINode &Counter);
  bool widen(llvm::PHINode &Phi, bool IsPatient);
  bool leadsBack(const llvm::BasicBlock *From,
                 const llvm::BasicBlock *To) const;
  void update(llvm::Instruction &I);
  void settle(llvm::ArrayRef<llvm::Instruction *> Nest);

  const llvm::LoopInfo &Loops;
  LoopCounts Counts;
  TestedValues Tested;
  llvm::SmallPtrSet<llvm::Value *, 8> Given;
  /// The place of each block in reverse post-order.
  llvm::DenseMap<const llvm::BasicBlock *, unsigned> Places;
  llvm::SmallPtrSet<const llvm::Instruction *, 8> WordFreezes;
  llvm::DenseMap<llvm::Value *, llvm::ConstantRange> Known;
};

} // namespace ptxforge

#endif

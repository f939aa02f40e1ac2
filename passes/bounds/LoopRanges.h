#ifndef PTXFORGE_PASSES_BOUNDS_LOOPRANGES_H
#define PTXFORGE_PASSES_BOUNDS_LOOPRANGES_H

#include <cstdint>

namespace llvm {
class BasicBlock;
class DominatorTree;
class Loop;
class SCEV;
class SCEVExpander;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace ptxforge {

struct LoopContext {
  llvm::Loop &L;
  llvm::ScalarEvolution &SE;
  llvm::DominatorTree &DT;
  llvm::SCEVExpander &Expander;
  /// A test is of use only if it is the same for all threads of a block.
  bool Uniform;
};

struct Guard {
  llvm::Value *Test = nullptr;
  /// The index that the condition checks, and what it equals if the test
  /// passes: the same number in a form that steps evenly in 64 bits.
  const llvm::SCEV *Index = nullptr, *Plain = nullptr;
};

/// Writes, in the loop's preheader, a test that passes only if \p Condition
/// equals \p Wanted every time that block \p At of the loop runs. The test is
/// null if there is no useful one; dead code may be left.
Guard emitGuard(const LoopContext &Ctx, llvm::Value &Condition, bool Wanted,
                llvm::BasicBlock &At);

/// The bytes that accesses at constant distances from one another touch, in a
/// block that they all come after.
struct Span {
  const llvm::SCEV *Start;
  int64_t Bytes;
  llvm::BasicBlock *At;
};

/// Likewise a test that \p Read never meets \p Written, which is in a fixed
/// place.
llvm::Value *emitApart(const LoopContext &Ctx, const Span &Read,
                       const Span &Written);

} // namespace ptxforge

#endif

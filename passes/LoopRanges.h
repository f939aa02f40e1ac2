#ifndef PTXFORGE_PASSES_LOOPRANGES_H
#define PTXFORGE_PASSES_LOOPRANGES_H

namespace llvm {
class BasicBlock;
class DominatorTree;
class Loop;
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
};

/// Writes, in the loop's preheader, a test that passes only if \p Condition
/// equals \p Wanted every time that block \p At of the loop runs. Returns null,
/// perhaps leaving dead code, if there is no useful test.
llvm::Value *emitGuard(const LoopContext &Ctx, llvm::Value &Condition,
                       bool Wanted, llvm::BasicBlock &At);

} // namespace ptxforge

#endif

// Branches that several families look for, or write.

#ifndef PTXFORGE_PASSES_UTILS_BRANCHES_H
#define PTXFORGE_PASSES_UTILS_BRANCHES_H

namespace llvm {
class BasicBlock;
class Loop;
class Value;
} // namespace llvm

namespace ptxforge {

/// Where the arms of \p Head's branch meet, if each is one block or none, and
/// nothing else leads there.
llvm::BasicBlock *joinOf(llvm::BasicBlock &Head);

/// Where \p BB nearly always goes on, if it ends in a test that has a fallback.
llvm::BasicBlock *likelySuccessor(llvm::BasicBlock &BB);

/// Makes \p Exiting, which each iteration passes, stay in \p L \p Rounds times.
void countDown(llvm::Loop &L, llvm::BasicBlock &Exiting, llvm::Value *Rounds);

} // namespace ptxforge

#endif

// Branches that several families look for, or write.

#ifndef PTXFORGE_PASSES_UTILS_BRANCHES_H
#define PTXFORGE_PASSES_UTILS_BRANCHES_H

#include <cstdint>

namespace llvm {
class BasicBlock;
class Loop;
class LoopInfo;
class Value;
} // namespace llvm

namespace ptxforge {

/// Where the arms of \p Head's branch meet, if each is one block or none, and
/// nothing else leads there.
llvm::BasicBlock *joinOf(llvm::BasicBlock &Head);

/// Where \p BB nearly always goes on, if it ends in a test that has a fallback.
llvm::BasicBlock *likelySuccessor(llvm::BasicBlock &BB);

/// A guess at how often \p BB runs.
uint64_t weightOf(const llvm::BasicBlock &BB, const llvm::LoopInfo &Loops);

/// Makes \p Exiting, which each iteration passes, stay in \p L \p Rounds times.
void countDown(llvm::Loop &L, llvm::BasicBlock &Exiting, llvm::Value *Rounds);

} // namespace ptxforge

#endif

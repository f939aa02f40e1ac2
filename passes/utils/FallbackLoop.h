#ifndef PTXFORGE_PASSES_UTILS_FALLBACKLOOP_H
#define PTXFORGE_PASSES_UTILS_FALLBACKLOOP_H

namespace llvm {
class DominatorTree;
class Loop;
class LoopInfo;
class Value;
} // namespace llvm

namespace ptxforge {

/// Gives \p L a preheader and exits of its own. Returns whether it is then in
/// simplified form.
bool prepareForCopy(llvm::Loop &L, llvm::LoopInfo &Loops,
                    llvm::DominatorTree &DT);

/// Makes \p L run only if \p Guard holds, and a copy of it otherwise. The loop
/// must be in simplified and LCSSA form.
llvm::Loop &addAlternative(llvm::Loop &L, llvm::Value *Guard,
                           llvm::LoopInfo &Loops, llvm::DominatorTree &DT);

/// The same, with a copy that is not worth any more work.
void addFallback(llvm::Loop &L, llvm::Value *Guard, llvm::LoopInfo &Loops,
                 llvm::DominatorTree &DT);

} // namespace ptxforge

#endif

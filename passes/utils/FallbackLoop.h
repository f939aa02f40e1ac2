#ifndef PTXFORGE_PASSES_UTILS_FALLBACKLOOP_H
#define PTXFORGE_PASSES_UTILS_FALLBACKLOOP_H

namespace llvm {
class DominatorTree;
class Loop;
class LoopInfo;
class Value;
} // namespace llvm

namespace ptxforge {

/// Makes \p L run only if \p Guard holds, and a copy of it otherwise. The loop
/// must be in simplified and LCSSA form.
void addFallback(llvm::Loop &L, llvm::Value *Guard, llvm::LoopInfo &Loops,
                 llvm::DominatorTree &DT);

} // namespace ptxforge

#endif

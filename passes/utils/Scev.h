// Questions about scalar evolution that several families ask.

#ifndef PTXFORGE_PASSES_UTILS_SCEV_H
#define PTXFORGE_PASSES_UTILS_SCEV_H

#include <utility>

namespace llvm {
class DominatorTree;
class Function;
class LoopInfo;
class SCEV;
class ScalarEvolution;
} // namespace llvm

namespace ptxforge {

/// Whether working out \p S takes a division by a variable.
bool divides(const llvm::SCEV *S);

/// Whether \p Step is, or has for a factor, a negative constant.
bool runsBackwards(const llvm::SCEV *Step);

/// \p S as a constant and the rest.
std::pair<const llvm::SCEV *, const llvm::SCEV *>
splitConstant(const llvm::SCEV *S, llvm::ScalarEvolution &SE);

/// SCEV will not expand a division that may be by zero, though the program has
/// already made it, and LLVM will not take one out of a loop past a check. This
/// takes out those that each iteration repeats, and freezes all quotients,
/// which are then just numbers. Returns whether there were any.
bool hideDivisions(llvm::Function &F, const llvm::LoopInfo &Loops,
                   const llvm::DominatorTree &DT);

} // namespace ptxforge

#endif

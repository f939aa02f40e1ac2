// Questions about scalar evolution that several families ask.

#ifndef PTXFORGE_PASSES_UTILS_SCEV_H
#define PTXFORGE_PASSES_UTILS_SCEV_H

namespace llvm {
class SCEV;
} // namespace llvm

namespace ptxforge {

/// Whether working out \p S takes a division by a variable.
bool divides(const llvm::SCEV *S);

} // namespace ptxforge

#endif

// Whether memory may be written between two loads.

#ifndef PTXFORGE_PASSES_MEMORY_CLOBBERS_H
#define PTXFORGE_PASSES_MEMORY_CLOBBERS_H

namespace llvm {
class Instruction;
class MemorySSA;
} // namespace llvm

namespace ptxforge {

/// Whether nothing may write what \p Late reads once \p Early has run.
bool readsTheSameAt(llvm::Instruction &Late, llvm::Instruction &Early,
                    llvm::MemorySSA &Memory);

} // namespace ptxforge

#endif

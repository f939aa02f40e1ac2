// How many bytes of stack a function takes, without its callees.

#ifndef PTXFORGE_PASSES_UTILS_STACK_H
#define PTXFORGE_PASSES_UTILS_STACK_H

#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace ptxforge {

/// The sum of its slots of fixed size.
uint64_t sizeOfSlots(const llvm::Function &F);

/// The most that is in use at once. The backend may overlay the rest.
uint64_t frameSize(const llvm::Function &F);

} // namespace ptxforge

#endif

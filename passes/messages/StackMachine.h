#ifndef PTXFORGE_PASSES_MESSAGES_STACKMACHINE_H
#define PTXFORGE_PASSES_MESSAGES_STACKMACHINE_H

#include "llvm/ADT/ArrayRef.h"
#include <cstdint>

namespace llvm {
class Function;
} // namespace llvm

namespace ptxforge {

/// Whether mergeIntoMachine can take \p F.
bool fitsMachine(const llvm::Function &F);

/// Makes one function, with no recursion, of \p Members, which call each other
/// directly and are used by nothing else. That becomes the body of \p Entry,
/// which then does what the first member did. The members are erased.
///
/// Their frames take \p StackBytes of stack, and then come from the heap.
void mergeIntoMachine(llvm::Function &Entry,
                      llvm::ArrayRef<llvm::Function *> Members,
                      uint64_t StackBytes);

} // namespace ptxforge

#endif

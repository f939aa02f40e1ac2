#ifndef PTXFORGE_PASSES_UTILS_TAIL_H
#define PTXFORGE_PASSES_UTILS_TAIL_H

#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class BasicBlock;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

/// The rest of a function: blocks that lead to no others, from the first on. A
/// test in front chooses between them and a copy.
using Tail = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

/// Returns the copy of the first block.
llvm::BasicBlock *copyTail(const Tail &Blocks, llvm::StringRef Suffix);

/// Moves \p V and what it is made of before \p Place, as far as they are in
/// \p Blocks. They must be safe to run there.
void moveOutOfTail(llvm::Value *V, const Tail &Blocks,
                   llvm::Instruction &Place);

} // namespace ptxforge

#endif

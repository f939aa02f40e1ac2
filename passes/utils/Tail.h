#ifndef PTXFORGE_PASSES_UTILS_TAIL_H
#define PTXFORGE_PASSES_UTILS_TAIL_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringRef.h"

namespace llvm {
class BasicBlock;
class Function;
class IRBuilderBase;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

/// The rest of a function: blocks that lead to no others, from the first on. A
/// test in front chooses between them and a copy.
using Tail = llvm::SmallSetVector<llvm::BasicBlock *, 16>;

/// Has \p Start and all that follows run only if a test passes, and a copy of
/// it otherwise. \p Start is in no cycle. Returns the copy's first block.
llvm::BasicBlock &addSecondBody(
    llvm::Instruction &Start, llvm::StringRef Name, llvm::StringRef CopySuffix,
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, const Tail &)>
        EmitTest);

/// The first block of \p F, or of the usual one of its bodies.
llvm::BasicBlock &usualStart(llvm::Function &F);

/// Moves \p V and what it is made of before \p Place, as far as they are in
/// \p Blocks. They must be safe to run there.
void moveOutOfTail(llvm::Value *V, const Tail &Blocks,
                   llvm::Instruction &Place);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_PASSES_UTILS_DIVERGENCE_H
#define PTXFORGE_PASSES_UTILS_DIVERGENCE_H

#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Value;
} // namespace llvm

namespace ptxforge {

/// Whether \p V reads a register that is the same throughout a block.
bool readsBlockWideRegister(const llvm::Value &V);

/// Whether \p V reads the index of a thread, of its lane or of its warp.
bool readsThreadRegister(const llvm::Value &V);

/// The values and terminators of \p F that depend, by data or by control, on a
/// value for which \p IsSource holds. The backend's own answer is of no use
/// here: it takes every call, even for the block's index, as a source.
llvm::DenseSet<const llvm::Value *>
findDivergent(llvm::Function &F,
              llvm::function_ref<bool(const llvm::Value &)> IsSource);

/// Whether \p Test holds for all threads of the block.
llvm::Value *emitVote(llvm::Value *Test, llvm::IRBuilderBase &B);

} // namespace ptxforge

#endif

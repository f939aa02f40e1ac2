// Whether memory may be written between two loads.

#ifndef PTXFORGE_PASSES_MEMORY_CLOBBERS_H
#define PTXFORGE_PASSES_MEMORY_CLOBBERS_H

#include "passes/Passes.h"

namespace llvm {
class Instruction;
class LoadInst;
} // namespace llvm

namespace ptxforge {

/// Whether nothing may write what \p Late reads once \p Early has run.
bool readsTheSameAt(llvm::LoadInst &Late, llvm::Instruction &Early,
                    llvm::AnalysisManager<llvm::Function> &FAM);

} // namespace ptxforge

#endif

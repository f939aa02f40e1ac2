// Sequences of passes, run by LLVM's new pass manager.

#ifndef PTXFORGE_PASSES_PIPELINES_H
#define PTXFORGE_PASSES_PIPELINES_H

#include "passes/Passes.h"

namespace ptxforge {

/// Runs a pipeline in the syntax of opt's -passes, in which our passes' names
/// are known as well as LLVM's.
llvm::Error runPipeline(llvm::StringRef Pipeline, llvm::Module &M,
                        PassContext &Ctx);

/// Optimizes a module that holds a whole program, or whole kernels of one.
void optimize(llvm::Module &M, const MachineSpec &Spec,
              const PassOptions &Options);

} // namespace ptxforge

#endif

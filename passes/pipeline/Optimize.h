#ifndef PTXFORGE_PASSES_PIPELINE_OPTIMIZE_H
#define PTXFORGE_PASSES_PIPELINE_OPTIMIZE_H

#include "passes/PassOptions.h"

namespace ptxforge {

class PassControl;

/// The quick part that needs the whole program: finding constant variables.
void optimizeGlobals(llvm::Module &M, const MachineSpec &Spec,
                     PassControl &Control);

/// What works across functions, for a whole program or a part of one. At -O0 it
/// only honours `alwaysinline`.
void optimizeCalls(llvm::Module &M, const MachineSpec &Spec,
                   const PassOptions &Options, PassControl &Control);

/// The rest, which needs no function's body but the one that it works on.
void optimizeFunctions(llvm::Module &M, const MachineSpec &Spec,
                       const PassOptions &Options, PassControl &Control);

} // namespace ptxforge

#endif

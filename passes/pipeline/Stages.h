#ifndef PTXFORGE_PASSES_PIPELINE_STAGES_H
#define PTXFORGE_PASSES_PIPELINE_STAGES_H

#include "passes/Passes.h"

namespace ptxforge {

class PassControl;

/// The lists of module passes that a link runs, in its order. Stages.cpp says
/// why each stands where it does.
enum class Stage : uint8_t {
  Lower,
  Measure,
  Prepare,
  Connect,
  Legalize,
  Shrink,
  // Here the optimizer runs.
  LowerAgain,
  Finalize,
  Validate,
  Select,
};

/// Runs every pass of \p S, so that it reports all its errors. Returns whether
/// there were none.
bool runStage(Stage S, llvm::Module &M, PassContext &Ctx, PassControl &Control);

/// Rewrites what ptxas would get wrong in the backend's output.
void runPtxWorkarounds(std::string &Ptx, const PassControl &Control);

} // namespace ptxforge

#endif

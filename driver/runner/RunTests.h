#ifndef PTXFORGE_DRIVER_RUNNER_RUNTESTS_H
#define PTXFORGE_DRIVER_RUNNER_RUNTESTS_H

#include "driver/runner/Worker.h"

namespace ptxforge {

/// Runs the tests that the arguments choose, reports as Rust's own harness
/// does, and returns the exit status.
llvm::Expected<int> runTests(Worker &W, const RunOptions &ForRun);

} // namespace ptxforge

#endif

// Many tests in one launch, each on a warp of its own. One that panics ends
// alone, but a fault ends the launch, and then only those that were running are
// known.

#ifndef PTXFORGE_DRIVER_RUNNER_TOGETHER_H
#define PTXFORGE_DRIVER_RUNNER_TOGETHER_H

#include "driver/runner/Worker.h"

namespace ptxforge {

struct Crowd {
  /// Those that panicked, or returned an error.
  std::vector<size_t> Failed;
  /// The tests that were running at the end, the latest to start first.
  std::vector<size_t> Running;
  /// Whether it was stopped since each of those had run out of time.
  bool IsOverdue = false;
  /// What all its tests have printed, and ptxrun's own word on the end.
  std::string Output;
};

/// Takes the tests that it starts, by their indices, from the front of
/// \p Waiting, and calls \p Passed as each passes. It may put some back.
llvm::Expected<Crowd> runTogether(Worker &W, llvm::StringRef Module,
                                  std::vector<size_t> &Waiting, unsigned Width,
                                  Seconds Timeout,
                                  llvm::function_ref<void(size_t)> Passed);

} // namespace ptxforge

#endif

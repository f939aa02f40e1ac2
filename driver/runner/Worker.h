// A process that runs a module for us. After a fault, or with a kernel that
// hangs, the CUDA driver is of no more use to its process, so the tests go on
// in another.

#ifndef PTXFORGE_DRIVER_RUNNER_WORKER_H
#define PTXFORGE_DRIVER_RUNNER_WORKER_H

#include "driver/runner/Session.h"
#include <sys/types.h>

namespace ptxforge {

class Worker {
public:
  /// Our own process must not have started the driver, which a child cannot
  /// use.
  Worker(Image Module, const RunOptions &Options, Diagnostics &Diag);
  Worker(const Worker &) = delete;
  Worker &operator=(const Worker &) = delete;
  ~Worker();

  /// Loads the module, and returns whether it holds tests.
  llvm::Expected<bool> start();

  /// Runs the program once. With an \p Output, that gets what it writes to its
  /// standard output and error. A \p Timeout of 0 is none.
  ///
  /// \p Follow is shown now and then, and at the end, all that the program has
  /// written to progressPath(). It returns false to stop the program.
  llvm::Expected<Finish>
  run(llvm::ArrayRef<std::string> Arguments, Seconds Timeout,
      std::string *Output,
      llvm::function_ref<bool(llvm::StringRef)> Follow = {});
  std::string progressPath() const;

private:
  [[noreturn]] void work();
  /// Ends the process, and returns its status as waitpid has it.
  int stop();
  /// Until the worker replies. Returns false if \p Follow has had enough.
  bool follow(llvm::function_ref<bool(llvm::StringRef)> Follow) const;

  Image Module;
  const RunOptions &Options;
  Diagnostics &Diag;
  pid_t Child = 0;
  int Socket = -1;
  int Captured, Progress;
  bool HasTests = false;
};

} // namespace ptxforge

#endif

// The arguments of a module of tests, which are those of Rust's own harness.

#ifndef PTXFORGE_DRIVER_RUNNER_TESTOPTIONS_H
#define PTXFORGE_DRIVER_RUNNER_TESTOPTIONS_H

#include "driver/runner/RunOptions.h"

namespace ptxforge {

struct TestOptions {
  std::vector<std::string> Filters, Skipped;
  bool Exact = false;
  bool OnlyIgnored = false, AlsoIgnored = false, ExcludeShouldPanic = false;
  bool List = false, Help = false;
  bool Captures = true, ShowOutput = false, Terse = false;
  /// How many may run at a time.
  unsigned Threads = 1;
  /// Without a value, it depends on the terminal.
  std::optional<bool> Color;
};

llvm::Expected<TestOptions> readTestOptions(llvm::ArrayRef<std::string> Words);

extern const char TestHelp[];

} // namespace ptxforge

#endif

// ptxrun's command line.

#ifndef PTXFORGE_DRIVER_RUNNER_RUNOPTIONS_H
#define PTXFORGE_DRIVER_RUNNER_RUNOPTIONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include <chrono>
#include <getopt.h>
#include <optional>
#include <string>
#include <vector>

namespace ptxforge {

using Seconds = std::chrono::duration<double>;

struct RunOptions {
  unsigned Device = 0;
  /// Without these, the sizes follow the GPU's free memory.
  std::optional<uint64_t> Stack, Heap;
  /// How many a program may spawn.
  unsigned Threads = 128;
  /// Of a program, or of each test; 0 for none.
  std::optional<Seconds> Timeout;
  bool Verbose = false;
  /// What to print in place of running anything.
  std::string Answer;
  /// The module's path, and then the program's arguments.
  std::vector<std::string> Arguments;
};

/// Reads PTXRUN_OPTIONS, and then \p Argv up to the module.
llvm::Expected<RunOptions> readRunOptions(llvm::ArrayRef<char *> Argv);

/// Calls \p Take for each option in \p Words, by getopt_long's tables, and
/// returns the other words. \p Long need not end in a null entry.
llvm::Expected<std::vector<std::string>>
scanOptions(std::vector<std::string> Words, const std::string &Short,
            std::vector<option> Long,
            llvm::function_ref<llvm::Error(int, llvm::StringRef)> Take);

/// As --stack and --heap take it.
std::string formatSize(uint64_t Bytes);

} // namespace ptxforge

#endif

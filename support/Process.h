// Child processes and temporary folders, none of which outlives an interrupt.

#ifndef PTXFORGE_SUPPORT_PROCESS_H
#define PTXFORGE_SUPPORT_PROCESS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <string>
#include <utility>
#include <vector>

namespace ptxforge {

/// Makes SIGINT, SIGTERM, SIGHUP and SIGQUIT respect InterruptGuard.
void handleInterrupts();

/// While a guard exists, an interrupt kills the running child, which makes
/// run() fail, and destructors get to clean up. The last guard to go ends the
/// process with the signal.
class InterruptGuard {
public:
  InterruptGuard();
  InterruptGuard(const InterruptGuard &) : InterruptGuard() {}
  InterruptGuard &operator=(const InterruptGuard &) = default;
  ~InterruptGuard();

  static bool interrupted();
};

/// A new folder that is removed with all that it holds.
class ScratchFolder {
public:
  /// \p Parent defaults to the system's temporary folder.
  static llvm::Expected<ScratchFolder> create(llvm::StringRef Parent = "");
  ScratchFolder(ScratchFolder &&Other) noexcept
      : Path(std::exchange(Other.Path, "")) {}
  ~ScratchFolder();

  const std::string &path() const { return Path; }
  std::string file(const llvm::Twine &Name) const;

private:
  explicit ScratchFolder(std::string Path) : Path(std::move(Path)) {}

  InterruptGuard Guard;
  std::string Path;
};

struct Command {
  /// The program, as a path or a name on PATH, and its arguments.
  std::vector<std::string> Args;
  /// NAME=VALUE settings on top of our environment; a NAME alone is removed.
  std::vector<std::string> Env = {};
  std::string Folder = {};
  /// Lets the child write to our standard error instead of capturing it.
  bool ShowErrors = false;
  /// Passes on the lines of its standard error as they come, and captures only
  /// from the first for which this holds.
  bool (*ShowUntil)(llvm::StringRef Line) = nullptr;

  /// As a shell would take it.
  std::string str() const;
};

struct Outcome {
  int Status = 0;
  std::string Output; ///< Standard output.
  std::string Errors; ///< Standard error, if captured.
};

/// Fails if the program cannot be started or is killed, not on an exit status.
llvm::Expected<Outcome> run(const Command &Cmd);

/// Becomes \p Cmd, with our streams and in our folder. Returns only on failure.
llvm::Error replaceProcess(const Command &Cmd);

} // namespace ptxforge

#endif

// The line that a long link keeps up to date on a terminal.

#ifndef PTXFORGE_SUPPORT_PROGRESS_H
#define PTXFORGE_SUPPORT_PROGRESS_H

#include "llvm/ADT/StringRef.h"
#include <ctime>
#include <optional>

namespace ptxforge {

/// If standard error is a terminal, shows the line from two seconds after its
/// making until its end. There is one at a time.
class Progress {
public:
  explicit Progress(llvm::StringRef Program);
  Progress(const Progress &) = delete;
  ~Progress();

  /// \p Doing is a literal, such as "optimizing". \p Parts may be 0.
  static void begin(const char *Doing, size_t Parts = 0);
  /// Any thread may call this.
  static void finishPart();

  /// Keeps the line away while a message is printed.
  struct Pause {
    Pause();
    Pause(const Pause &) = delete;
    ~Pause();
  };
  /// For a signal handler that ends the process.
  static void erase();

private:
  std::optional<timer_t> Timer;
};

} // namespace ptxforge

#endif

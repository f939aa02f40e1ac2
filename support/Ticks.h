// A timer that calls a function from its signal, with no thread of its own.

#ifndef PTXFORGE_SUPPORT_TICKS_H
#define PTXFORGE_SUPPORT_TICKS_H

#include <ctime>
#include <optional>

namespace ptxforge {

/// Has \p Clock raise \p Signal by \p Schedule, and \p OnTick handle it.
/// Returns the timer, if the system grants one.
std::optional<timer_t> startTicks(clockid_t Clock, int Signal,
                                  const itimerspec &Schedule,
                                  void (*OnTick)(int));

} // namespace ptxforge

#endif

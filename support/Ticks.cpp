#include "support/Ticks.h"
#include <csignal>

namespace ptxforge {

std::optional<timer_t> startTicks(clockid_t Clock, int Signal,
                                  const itimerspec &Schedule,
                                  void (*OnTick)(int)) {
  struct sigaction Action{};
  Action.sa_handler = OnTick;
  Action.sa_flags = SA_ONSTACK | SA_RESTART;
  sigaction(Signal, &Action, nullptr);
  sigevent Event{};
  Event.sigev_notify = SIGEV_SIGNAL;
  Event.sigev_signo = Signal;
  timer_t Timer{};
  if (timer_create(Clock, &Event, &Timer) != 0)
    return std::nullopt;
  timer_settime(Timer, 0, &Schedule, nullptr);
  return Timer;
}

} // namespace ptxforge

// A timer's signal draws the line, since one function may keep LLVM busy for a
// minute, and a thread of its own would slow down every small link. The cursor
// stays at the start of the line, so any terminal can do this.

#include "support/Progress.h"
#include "support/Ticks.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/raw_ostream.h"
#include <atomic>
#include <cerrno>
#include <csignal>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

static constexpr time_t QuietSeconds = 2;

namespace {
struct StatusLine {
  std::atomic<const char *> Doing = "";
  std::atomic<size_t> Done, Parts, Width;
  /// Whoever sets this may write to the terminal, and use the rest.
  std::atomic_flag Busy;
  StringRef Program; ///< Empty while there is no line.
  time_t Start = 0;
};
} // namespace

static StatusLine TheLine;

static time_t secondsNow() {
  timespec Time{};
  clock_gettime(CLOCK_MONOTONIC, &Time);
  return Time.tv_sec;
}

static void overwriteLine(SmallString<256> Text) {
  Text.resize(std::max(Text.size(), TheLine.Width.exchange(Text.size())), ' ');
  if (Text.empty())
    return;
  Text += '\r';
  [[maybe_unused]] ssize_t Written =
      write(STDERR_FILENO, Text.data(), Text.size());
}

static void drawLine(int) {
  if (TheLine.Busy.test_and_set())
    return;
  int Error = errno;
  // A job in the background has no say on the terminal.
  pid_t Foreground = tcgetpgrp(STDERR_FILENO);
  if (!TheLine.Program.empty() &&
      (Foreground <= 0 || Foreground == getpgrp())) {
    SmallString<256> Text;
    raw_svector_ostream OS(Text);
    OS << TheLine.Program << ": " << TheLine.Doing.load();
    if (size_t Parts = TheLine.Parts; Parts > 1)
      OS << ", " << TheLine.Done << " of " << Parts << " parts";
    OS << " (" << secondsNow() - TheLine.Start << " s)";
    overwriteLine(Text);
  }
  errno = Error;
  TheLine.Busy.clear();
}

Progress::Progress(StringRef Program) {
  if (!sys::Process::StandardErrIsDisplayed())
    return;
  Pause Quiet;
  TheLine.Program = Program;
  TheLine.Start = secondsNow();
  constexpr itimerspec Schedule{
      .it_interval = {.tv_sec = 0, .tv_nsec = 250'000'000},
      .it_value = {.tv_sec = QuietSeconds, .tv_nsec = 0}};
  Timer = startTicks(CLOCK_MONOTONIC, SIGRTMIN, Schedule, drawLine);
}

Progress::~Progress() {
  Pause Quiet;
  TheLine.Program = "";
  if (Timer)
    timer_delete(*Timer);
}

void Progress::begin(const char *Doing, size_t Parts) {
  TheLine.Done = 0;
  TheLine.Parts = Parts;
  TheLine.Doing = Doing;
}

void Progress::finishPart() { ++TheLine.Done; }

Progress::Pause::Pause() {
  while (TheLine.Busy.test_and_set()) {
  }
  overwriteLine({});
}

Progress::Pause::~Pause() { TheLine.Busy.clear(); }

void Progress::erase() {
  TheLine.Busy.test_and_set();
  overwriteLine({});
}

} // namespace ptxforge

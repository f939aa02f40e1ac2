// LLVM trusts its input: on corrupt bitcode it may crash, spin, or ask for all
// memory. No temporary file exists while LLVM runs, so these handlers only have
// to say what happened. The heap may be broken by then, so a message is first
// made without it.

#include "driver/Faults.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Process.h"
#include "support/Progress.h"
#include "support/Ticks.h"
#include "target/backend/Probe.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/ErrorHandling.h"
#include <atomic>
#include <csignal>
#include <ctime>
#include <new>
#include <sys/resource.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

// The budget of one step of reading, which docs/limits.md states. The second
// terms are for each MiB of the modules opened so far.
static constexpr uint64_t BaseMilliseconds = 3000, MillisecondsPerMiB = 500;
static constexpr uint64_t BaseMiB = 512, MiBPerMiB = 100;

using Text = SmallString<16384>;

static const Diagnostics *Reported;
/// What is said if making the full message fails in turn.
static const Text *LastWords;

[[noreturn]] static void exitWith(StringRef Message) {
  Progress::erase();
  [[maybe_unused]] ssize_t Written =
      write(STDERR_FILENO, Message.data(), Message.size());
  _exit(1);
}

static Text explain(const Twine &Cause, StringRef Doing, bool MayBeBug) {
  Text Message;
  raw_svector_ostream OS(Message);
  OS << Reported->program() << ": error: ";
  if (Doing.consume_front(Activity::Reading)) {
    OS << Doing << ": the file is corrupt or too large: reading it ended in "
       << Cause << "\n>>> help: rebuild the file\n";
    return Message;
  }
  if (!Reported->ok()) {
    OS << "cannot go on after the errors above\n";
    return Message;
  }
  OS << (MayBeBug ? "internal error: " : "the work ended in ") << Cause << "\n";
  if (!Doing.empty())
    OS << ">>> while " << Doing << "\n";
  if (!notedModuleNames().empty())
    OS << ">>> in code from " << notedModuleNames() << "\n";
  if (MayBeBug)
    OS << ">>> unless an input is corrupt, please report this to ptxforge; "
          "ptxld --reproduce=FILE.tar packs a link\n";
  return Message;
}

[[noreturn]] static void die(const Twine &Cause, bool MayBeBug) {
  static std::atomic_flag AnyThread;
  static thread_local bool ThisThread;
  if (std::exchange(ThisThread, true))
    exitWith(LastWords ? LastWords->str() : "error: internal error\n");
  while (AnyThread.test_and_set())
    pause(); // Another thread is ending the process.
  // In case the fault left the allocator locked.
  signal(SIGALRM, [](int) { exitWith(LastWords ? LastWords->str() : ""); });
  alarm(1);

  Text Doing;
  raw_svector_ostream OS(Doing);
  printActivity(OS);
  static const Text Mangled = explain(Cause, Doing, MayBeBug);
  LastWords = &Mangled;
  exitWith(explain(Cause, currentActivity(), MayBeBug));
}

static void onCrash(int Signal, siginfo_t *Info, void *) {
  if (Signal == SIGSEGV && SignalStack::isOverflow(Info->si_addr))
    die("a stack overflow, from nesting past the limit of the stack",
        /*MayBeBug=*/true);
  die(Signal == SIGABRT ? "an abort" : "a crash", /*MayBeBug=*/true);
}

static void onOutOfMemory() { die("a lack of memory", /*MayBeBug=*/false); }

static void onFatalError(void *, const char *Reason, bool) {
  failProbeIfRunning();
  // What follows the first line is a dump of the backend's graph.
  StringRef Summary = StringRef(Reason).split('\n').first.take_front(1000);
  if (Summary.starts_with("pthread_create failed"))
    die("a failure to start a thread; --threads=1 needs none",
        /*MayBeBug=*/false);
  if (Summary.starts_with("Cannot select"))
    Summary = "no instruction for an operation";
  die("LLVM failing with: " + printable(Summary),
      /*MayBeBug=*/!Summary.contains("inline asm"));
}

/// Ends a step of reading that has gone past its budget since an earlier tick.
static void onTick(int) {
  static thread_local struct {
    uint64_t Reading, Milliseconds, MiB;
  } Start;
  if (!currentReading())
    return;
  timespec Time{};
  clock_gettime(CLOCK_THREAD_CPUTIME_ID, &Time);
  rusage Usage{};
  getrusage(RUSAGE_SELF, &Usage);
  uint64_t Milliseconds = Time.tv_sec * 1000 + Time.tv_nsec / 1000000;
  uint64_t MiB = Usage.ru_maxrss >> 10;
  if (Start.Reading != currentReading())
    Start = {currentReading(), Milliseconds, MiB};

  uint64_t Opened = notedModuleBytes() >> 20;
  uint64_t MaxMilliseconds = BaseMilliseconds + MillisecondsPerMiB * Opened;
  uint64_t MaxMiB = BaseMiB + MiBPerMiB * Opened;
  if (Milliseconds - Start.Milliseconds > MaxMilliseconds)
    die("work past the limit of " + Twine(MaxMilliseconds / 1000) + " s",
        /*MayBeBug=*/false);
  if (MiB - Start.MiB > MaxMiB)
    die("memory use past the limit of " + Twine(MaxMiB) + " MiB",
        /*MayBeBug=*/false);
}

/// Ticks count processor time, so a busy machine or a slow disk costs nothing.
static void startTicking() {
  constexpr timespec Tick{.tv_sec = 0, .tv_nsec = 100'000'000};
  constexpr itimerspec Schedule{.it_interval = Tick, .it_value = Tick};
  startTicks(CLOCK_PROCESS_CPUTIME_ID, SIGVTALRM, Schedule, onTick);
}

void handleFaults(const Diagnostics &Diag) {
  Reported = &Diag;
  handleInterrupts();
  // So that writing reports them as errors.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);

  struct sigaction Action{};
  Action.sa_sigaction = onCrash;
  Action.sa_flags = SA_SIGINFO | SA_ONSTACK | SA_NODEFER;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(Signal, &Action, nullptr);
  install_fatal_error_handler(onFatalError);
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { onOutOfMemory(); });
  std::set_new_handler(onOutOfMemory);
  startTicking();
}

} // namespace ptxforge

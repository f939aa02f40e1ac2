// LLVM trusts its input: on corrupt bitcode it may crash, or ask for all
// memory. No temporary file exists while LLVM runs, so these handlers only have
// to say what happened.

#include "driver/Faults.h"
#include "target/Activity.h"
#include "target/Diagnostics.h"
#include "target/Probe.h"
#include "target/Process.h"
#include "llvm/ADT/SmallString.h"
#include "llvm/Support/ErrorHandling.h"
#include <atomic>
#include <csignal>
#include <new>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

static StringRef ProgramName;

/// \p Doing is the thread's activity. Allocates no memory for a usual message.
[[noreturn]] static void die(StringRef Cause, StringRef Doing, bool IsBug) {
  static std::atomic_flag Dying;
  if (Dying.test_and_set()) {
    sleep(1); // Another thread is saying it, unless this one failed to.
    _exit(1);
  }
  SmallString<8192> Message;
  raw_svector_ostream OS(Message);
  OS << ProgramName << ": error: ";
  if (Doing.consume_front(Activity::Reading)) {
    OS << Doing << ": the file is corrupt or too large: reading it ended in "
       << Cause << "\n>>> help: rebuild the file\n";
  } else {
    OS << (IsBug ? "internal error: " : "") << Cause << "\n";
    if (!Doing.empty())
      OS << ">>> while " << Doing << "\n";
    if (IsBug)
      OS << ">>> please report this to ptxforge, with the inputs; ptxld "
            "--reproduce=FILE.tar packs them\n";
  }
  [[maybe_unused]] ssize_t Written =
      write(STDERR_FILENO, Message.data(), Message.size());
  _exit(1);
}

[[noreturn]] static void dieWithoutHeap(StringRef Cause, bool IsBug) {
  SmallString<8192> Doing;
  raw_svector_ostream OS(Doing);
  printActivity(OS);
  die(Cause, Doing, IsBug);
}

static void onCrash(int Signal) {
  dieWithoutHeap(Signal == SIGABRT ? "an abort" : "a crash", /*IsBug=*/true);
}

static void onOutOfMemory() {
  dieWithoutHeap("a lack of memory", /*IsBug=*/false);
}

static void onFatalError(void *, const char *Reason, bool) {
  failProbeIfRunning();
  // What follows the first line is a dump of the backend's graph.
  StringRef Summary = StringRef(Reason).split('\n').first;
  if (Summary.starts_with("Cannot select"))
    Summary = "no instruction for an operation";
  die("LLVM failing with: " + printable(Summary), currentActivity(),
      /*IsBug=*/true);
}

void handleFaults(StringRef Program) {
  ProgramName = Program;
  handleInterrupts();
  // So that writing reports them as errors.
  signal(SIGPIPE, SIG_IGN);
  signal(SIGXFSZ, SIG_IGN);

  struct sigaction Action{};
  Action.sa_handler = onCrash;
  Action.sa_flags = SA_ONSTACK | SA_NODEFER;
  for (int Signal : {SIGSEGV, SIGBUS, SIGILL, SIGFPE, SIGABRT, SIGTRAP})
    sigaction(Signal, &Action, nullptr);
  install_fatal_error_handler(onFatalError);
  install_bad_alloc_error_handler(
      [](void *, const char *, bool) { onOutOfMemory(); });
  std::set_new_handler(onOutOfMemory);
}

} // namespace ptxforge

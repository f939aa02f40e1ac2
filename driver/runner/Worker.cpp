// A request is the timeout, whether to capture, and the arguments. The first
// field of a reply is an error's message, or empty.

#include "driver/runner/Worker.h"
#include "driver/runner/Fields.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <poll.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

Worker::Worker(Image Module, const RunOptions &Options, Diagnostics &Diag)
    : Module(std::move(Module)), Options(Options), Diag(Diag),
      Captured(memfd_create("output", MFD_CLOEXEC)),
      Progress(memfd_create("progress", MFD_CLOEXEC)) {
  // It is emptied between runs, and so must be written at its end.
  fcntl(Captured, F_SETFL, O_APPEND);
}

Worker::~Worker() {
  stop();
  close(Captured);
  close(Progress);
}

std::string Worker::progressPath() const {
  return "/proc/self/fd/" + itostr(Progress);
}

bool Worker::follow(function_ref<bool(StringRef)> Follow) const {
  constexpr int Milliseconds = 20;
  SmallString<0> Text;
  pollfd Reply = {Socket, POLLIN, 0};
  bool IsWanted = true;
  for (bool HasReplied = false; IsWanted && !HasReplied;) {
    HasReplied = poll(&Reply, 1, Milliseconds) > 0;
    consumeError(sys::fs::readNativeFileToEOF(Progress, Text));
    IsWanted = Follow(Text);
  }
  return IsWanted;
}

int Worker::stop() {
  int Status = 0;
  if (Child > 0) {
    kill(Child, SIGKILL);
    sys::RetryAfterSignal(-1, waitpid, std::exchange(Child, 0), &Status, 0);
    close(Socket);
  }
  return Status;
}

void Worker::work() {
  auto Fail = [&](Error E) {
    sendFields(Socket, {toString(std::move(E))});
    _exit(1);
  };
  bool WasText = Module.IsText;
  Expected<Session> S = Session::open(std::move(Module), Options, Diag);
  if (!S)
    Fail(S.takeError());
  HasTests = S->hasTests();
  // A later worker need not compile it again.
  sendFields(Socket, {"", utostr(HasTests),
                      HasTests && WasText ? S->image().Bytes : ""});

  int Output = dup(STDOUT_FILENO), Errors = dup(STDERR_FILENO);
  while (std::optional<Fields> Request = receiveFields(Socket)) {
    bool Captures = (*Request)[1] == "1";
    dup2(Captures ? Captured : Output, STDOUT_FILENO);
    dup2(Captures ? Captured : Errors, STDERR_FILENO);
    Diag.Verbose &= !Captures;
    double Timeout = 0;
    to_float((*Request)[0], Timeout);
    Expected<Finish> F =
        S->run(ArrayRef(*Request).drop_front(2), Seconds(Timeout), HasTests);
    std::fflush(stdout);
    if (!F)
      Fail(F.takeError());
    sendFields(Socket, {"", itostr(F->Status), utostr(F->HasPanicked), F->Panic,
                        F->Trouble, utostr(F->MayRunAgain)});
  }
  _exit(0);
}

Expected<bool> Worker::start() {
  int Ends[2] = {};
  pid_t Parent = getpid();
  // If our parent ignored this signal, no child would leave its status.
  signal(SIGCHLD, SIG_DFL);
  if (Captured < 0 || Progress < 0 ||
      socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, Ends))
    return failure("cannot start a process: " + sys::StrError());
  Child = fork();
  if (Child < 0)
    return failure("cannot start a process: " + sys::StrError());
  Socket = Ends[Child == 0];
  close(Ends[Child != 0]);
  if (Child == 0) {
    // However we end, as by Ctrl-C, the GPU is to be left idle.
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    if (getppid() != Parent)
      _exit(1);
    work();
  }
  std::optional<Fields> Reply = receiveFields(Socket);
  if (!Reply)
    return failure("the CUDA driver crashed while loading " + Module.Name +
                   help("build it again; it may be damaged"));
  if (!Reply->front().empty())
    return failure(Reply->front());
  if (!(*Reply)[2].empty())
    Module = {Module.Name, std::move((*Reply)[2])};
  return (*Reply)[1] == "1";
}

Expected<Finish> Worker::run(ArrayRef<std::string> Arguments, Seconds Timeout,
                             std::string *Output,
                             function_ref<bool(StringRef)> Follow) {
  if (Child == 0)
    if (Error E = start().takeError())
      return E;
  Fields Request = {std::to_string(Timeout.count()), utostr(Output != nullptr)};
  append_range(Request, Arguments);
  std::ignore = sys::fs::resize_file(Progress, 0);
  lseek(Progress, 0, SEEK_SET);
  sendFields(Socket, Request);
  Finish F;
  if (Follow && !follow(Follow)) {
    F.Status = 128 + SIGKILL;
  } else if (std::optional<Fields> Reply = receiveFields(Socket); !Reply) {
    int Signal = WTERMSIG(stop());
    F.Status = 128 + Signal;
    // Whoever read the output has seen enough.
    if (Signal != SIGPIPE)
      F.Trouble =
          std::string("the process that ran it ended: ") + strsignal(Signal);
  } else if (!Reply->front().empty()) {
    return failure(Reply->front());
  } else {
    F = {0, (*Reply)[2] == "1", (*Reply)[3], (*Reply)[4], (*Reply)[5] == "1"};
    to_integer((*Reply)[1], F.Status);
  }
  if (!F.MayRunAgain)
    stop();
  if (Output) {
    SmallString<0> Text;
    lseek(Captured, 0, SEEK_SET);
    if (Error E = sys::fs::readNativeFileToEOF(Captured, Text))
      return E;
    *Output = Text.str();
    std::ignore = sys::fs::resize_file(Captured, 0);
  }
  return F;
}

} // namespace ptxforge

// llvm::sys::ExecuteAndWait can set neither a process group, which is how an
// interrupt reaches the compilers that cargo starts, nor a working folder.

#include "support/Process.h"
#include "support/Diagnostics.h"
#include "support/Progress.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include <atomic>
#include <csignal>
#include <cstring>
#include <fcntl.h>
#include <future>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

// Shared with the signal handler.
static std::atomic<int> Guards;
static std::atomic<int> PendingSignal;
static std::atomic<pid_t> ChildGroups[256]; // 0 marks a free place.

static void dieOf(int Signal) {
  Progress::erase();
  signal(Signal, SIG_DFL);
  raise(Signal);
}

static void onInterrupt(int Signal) {
  PendingSignal = Signal;
  for (pid_t Group : ChildGroups)
    if (Group)
      kill(-Group, SIGKILL);
  if (Guards == 0)
    dieOf(Signal);
}

void handleInterrupts() {
  for (int Signal : {SIGINT, SIGTERM, SIGHUP, SIGQUIT})
    if (signal(Signal, onInterrupt) == SIG_IGN)
      signal(Signal, SIG_IGN); // As under nohup.
}

InterruptGuard::InterruptGuard() { ++Guards; }

InterruptGuard::~InterruptGuard() {
  if (--Guards == 0 && interrupted())
    dieOf(PendingSignal);
}

bool InterruptGuard::interrupted() { return PendingSignal != 0; }

Expected<ScratchFolder> ScratchFolder::create(StringRef Parent) {
  InterruptGuard Guard;
  SmallString<128> Prefix(Parent), Path;
  if (Prefix.empty())
    sys::path::system_temp_directory(/*erasedOnReboot=*/true, Prefix);
  std::ignore = sys::fs::make_absolute(Prefix);
  Path = Prefix;
  sys::path::append(Path, "ptxforge-XXXXXX");
  Path.push_back('\0');
  if (!mkdtemp(Path.data()))
    return failure("cannot create a temporary folder in " + printable(Prefix) +
                   ": " + sys::StrError());
  return ScratchFolder(Path.data());
}

ScratchFolder::~ScratchFolder() {
  if (!Path.empty())
    sys::fs::remove_directories(Path);
}

std::string ScratchFolder::file(const Twine &Name) const {
  return (Path + "/" + Name).str();
}

static std::string quoteForShell(StringRef Word) {
  auto IsPlain = [](char C) {
    return isAlnum(C) || StringRef("+,-./:=@_").contains(C);
  };
  if (!Word.empty() && all_of(Word, IsPlain))
    return Word.str();
  return "'" + join(split(Word, '\''), "'\\''") + "'";
}

std::string Command::str() const {
  std::string Line, Settings;
  if (!Folder.empty())
    Line += "cd " + quoteForShell(Folder) + " && ";
  for (StringRef Setting : Env) {
    auto [Name, Value] = Setting.split('=');
    if (Name == Setting)
      Line += "unset " + Name.str() + " && ";
    else
      Settings += Name.str() + "=" + quoteForShell(Value) + " ";
  }
  return Line + Settings + join(map_range(Args, quoteForShell), " ");
}

static std::vector<char *> nullTerminated(ArrayRef<std::string> Strings) {
  std::vector<char *> Pointers;
  for (const std::string &S : Strings)
    Pointers.push_back(const_cast<char *>(S.c_str()));
  Pointers.push_back(nullptr);
  return Pointers;
}

static std::vector<std::string> environmentWith(ArrayRef<std::string> Extra) {
  std::vector<std::string> All(Extra);
  auto NameOf = [](StringRef Setting) { return Setting.split('=').first; };
  for (char **Setting = environ; *Setting; ++Setting)
    if (!is_contained(map_range(Extra, NameOf), NameOf(*Setting)))
      All.emplace_back(*Setting);
  erase_if(All, [](StringRef Setting) { return !Setting.contains('='); });
  return All;
}

/// Starts \p Cmd as the leader of a new group. Returns 0 or an errno value.
static int spawn(const Command &Cmd, int Output, int Errors, pid_t &Child) {
  posix_spawn_file_actions_t Actions;
  posix_spawn_file_actions_init(&Actions);
  posix_spawn_file_actions_addopen(&Actions, 0, "/dev/null", O_RDONLY, 0);
  posix_spawn_file_actions_adddup2(&Actions, Output, 1);
  if (!Cmd.ShowErrors)
    posix_spawn_file_actions_adddup2(&Actions, Errors, 2);
  if (!Cmd.Folder.empty())
    posix_spawn_file_actions_addchdir_np(&Actions, Cmd.Folder.c_str());

  sigset_t IgnoredHere;
  sigemptyset(&IgnoredHere);
  sigaddset(&IgnoredHere, SIGPIPE);
  sigaddset(&IgnoredHere, SIGXFSZ);
  posix_spawnattr_t Attributes;
  posix_spawnattr_init(&Attributes);
  posix_spawnattr_setsigdefault(&Attributes, &IgnoredHere);
  posix_spawnattr_setflags(&Attributes,
                           POSIX_SPAWN_SETPGROUP | POSIX_SPAWN_SETSIGDEF);

  std::vector<std::string> Env = environmentWith(Cmd.Env);
  int Result =
      posix_spawnp(&Child, Cmd.Args.front().c_str(), &Actions, &Attributes,
                   nullTerminated(Cmd.Args).data(), nullTerminated(Env).data());
  posix_spawnattr_destroy(&Attributes);
  posix_spawn_file_actions_destroy(&Actions);
  return Result;
}

/// Waits for \p Child; if it was killed, also for all that it started.
static int waitForGroup(pid_t Child) {
  auto *Place = find_if(ChildGroups, [&](std::atomic<pid_t> &Group) {
    pid_t Free = 0;
    return Group.compare_exchange_strong(Free, Child);
  });
  if (InterruptGuard::interrupted())
    kill(-Child, SIGKILL);
  int Status = 0;
  sys::RetryAfterSignal(-1, waitpid, Child, &Status, 0);
  if (WIFSIGNALED(Status)) {
    kill(-Child, SIGKILL);
    while (sys::RetryAfterSignal(-1, waitpid, -Child, nullptr, 0) > 0) {
    }
  }
  if (Place != std::end(ChildGroups))
    *Place = 0;
  return Status;
}

/// Leaves the file's position, which the child shares, as it is.
static std::string contents(int File, uint64_t From = 0) {
  sys::fs::file_status Status;
  if (sys::fs::status(File, Status) || Status.getSize() <= From)
    return "";
  std::string Text(Status.getSize() - From, '\0');
  Text.resize(expectedToOptional(sys::fs::readNativeFileSlice(
                                     File, {Text.data(), Text.size()}, From))
                  .value_or(0));
  return Text;
}

/// Shows the lines that come into \p File until one makes \p Stop hold, or the
/// child has \p Ended. Returns how many bytes that was.
static uint64_t relay(int File, bool (*Stop)(StringRef),
                      std::future<void> Ended) {
  uint64_t Shown = 0;
  for (bool IsLast = false; !IsLast;) {
    IsLast = Ended.wait_for(std::chrono::milliseconds(50)) ==
             std::future_status::ready;
    std::string Text = contents(File, Shown);
    for (StringRef Rest = Text; Rest.contains('\n');) {
      StringRef Line = Rest.take_front(Rest.find('\n') + 1);
      if (Stop(Line))
        return Shown;
      errs() << Line;
      Shown += Line.size();
      Rest = Rest.drop_front(Line.size());
    }
  }
  return Shown;
}

Expected<Outcome> run(const Command &Cmd) {
  InterruptGuard Guard;
  std::string Program = printable(Cmd.Args.front());
  // Orphans become our children, so that they can be waited for.
  prctl(PR_SET_CHILD_SUBREAPER, 1);
  // If our parent ignored this signal, no child would leave its status.
  signal(SIGCHLD, SIG_DFL);
  int Output = memfd_create("output", MFD_CLOEXEC);
  int Errors = memfd_create("errors", MFD_CLOEXEC);
  scope_exit Close([&] {
    close(Output);
    close(Errors);
  });

  pid_t Child = 0;
  if (int Code = spawn(Cmd, Output, Errors, Child))
    return failure("cannot run " + Program + ": " + sys::StrError(Code));
  std::promise<void> Ended;
  std::future<uint64_t> Relayed;
  if (Cmd.ShowUntil)
    Relayed = std::async(std::launch::async, relay, Errors, Cmd.ShowUntil,
                         Ended.get_future());
  int Status = waitForGroup(Child);
  Ended.set_value();
  uint64_t Shown = Relayed.valid() ? Relayed.get() : 0;
  if (InterruptGuard::interrupted())
    return failure("interrupted");
  if (WIFSIGNALED(Status))
    return failure(Program + " was killed by signal " +
                   Twine(WTERMSIG(Status)) + " (" +
                   strsignal(WTERMSIG(Status)) + ")");
  return Outcome{WEXITSTATUS(Status), contents(Output),
                 contents(Errors, Shown)};
}

Error replaceProcess(const Command &Cmd) {
  for (int Signal : {SIGPIPE, SIGXFSZ})
    signal(Signal, SIG_DFL);
  std::vector<std::string> Env = environmentWith(Cmd.Env);
  execvpe(Cmd.Args.front().c_str(), nullTerminated(Cmd.Args).data(),
          nullTerminated(Env).data());
  return failure("cannot run " + printable(Cmd.Args.front()) + ": " +
                 sys::StrError());
}

} // namespace ptxforge

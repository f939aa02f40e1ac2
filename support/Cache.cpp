// An entry is built in a scratch folder beside its place and renamed, under a
// lock on the folder that holds both. The kernel drops the lock when its holder
// dies, and the next holder sweeps up what a killed one left. The checksums of
// its files are renamed with it, so damage shows, and it is built again.

#include "support/Cache.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <fcntl.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

static constexpr const char *ChecksumsFile = "checksums";

Cache::Cache(StringRef Chosen) : Root(Chosen) {
  if (Root.empty())
    Root = sys::Process::GetEnv("PTXFORGE_CACHE").value_or("");
  if (SmallString<128> Users; Root.empty() && sys::path::cache_directory(Users))
    Root = joinPath(Users, "ptxforge");
  Root = absolutePath(Root.empty() ? ".ptxforge-cache" : Root);
}

std::string Cache::folder(const Twine &Name, ArrayRef<std::string> Key) const {
  return joinPath(Root, Name + "-" + digest(Key));
}

std::string CacheEntry::file(const Twine &Name) const {
  return joinPath(path(), Name);
}

void CacheEntry::claim() const {
  static StringSet<> Claimed;
  if (!Claimed.insert(Home).second)
    return;
  std::string Mark = joinPath(Home, UseMark);
  // A process that prunes may take the entry away before we have the lock.
  for (int Tries = 3; Tries--;) {
    std::ignore = sys::fs::create_directories(Mark);
    int Lock = open(Mark.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (Lock < 0)
      continue;
    sys::RetryAfterSignal(-1, flock, Lock, LOCK_SH);
    sys::fs::file_status Locked, Named;
    if (!sys::fs::status(Lock, Locked) && !sys::fs::status(Mark, Named) &&
        sys::fs::equivalent(Locked, Named)) {
      futimens(Lock, nullptr);
      return; // The lock stays until the process ends.
    }
    close(Lock);
  }
}

Error CacheEntry::unusable(const Twine &Why) const {
  return failure("cannot write to the cache folder " + printable(Home) + ": " +
                 Why +
                 help("choose another with --cache-dir or PTXFORGE_CACHE"));
}

Error CacheEntry::lock(function_ref<Error(bool)> Work) const {
  claim();
  if (std::error_code Code = sys::fs::create_directories(Home))
    return unusable(Code.message());
  int Lock = open(Home.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (Lock < 0)
    return unusable(sys::StrError());
  scope_exit Unlock([&] { close(Lock); });
  // Some network file systems have no locks. There, runs only repeat work.
  return Work(sys::RetryAfterSignal(-1, flock, Lock, LOCK_EX) == 0);
}

bool CacheEntry::holds(ArrayRef<std::string> Files) const {
  if (!all_of(Files, [&](const std::string &Name) {
        uint64_t Size = 0;
        return !sys::fs::file_size(file(Name), Size) && Size > 0;
      }))
    return false;
  std::optional<Checksums> Built = Checksums::load(file(ChecksumsFile));
  // An older ptxcc wrote none. Its entry is built again, where that can be
  // done.
  if (!Built)
    return !sys::fs::exists(file(ChecksumsFile)) && !sys::fs::can_write(Home);
  Checksums Now = Built->update(path(), Built->names());
  if (!Built->changedIn(Now).empty())
    return false;
  if (Now != *Built)
    consumeError(Now.save(file(ChecksumsFile)));
  return true;
}

std::string checksumOfEntry(StringRef Path) {
  return Checksums::load(joinPath(Path, ChecksumsFile))
      .value_or(Checksums())
      .total();
}

Error CacheEntry::ensure(function_ref<bool()> IsGood,
                         function_ref<Error(const std::string &)> Build) const {
  claim();
  if (IsGood())
    return Error::success();
  return lock([&](bool Alone) -> Error {
    if (IsGood())
      return Error::success();
    for (const std::string &Leftover : listFolder(Home))
      if (Alone ? sys::path::filename(Leftover) != UseMark : Leftover == path())
        std::ignore = sys::fs::remove_directories(Leftover);

    Expected<ScratchFolder> Scratch = ScratchFolder::create(Home);
    if (!Scratch)
      return unusable(toString(Scratch.takeError()));
    std::string Fresh = Scratch->file("ready");
    if (std::error_code Code = sys::fs::create_directory(Fresh))
      return unusable(Code.message());
    if (Error E = Build(Fresh))
      return E;
    if (Error E = Checksums()
                      .update(Fresh, listTree(Fresh))
                      .save(joinPath(Fresh, ChecksumsFile)))
      return E;
    std::error_code Code = sys::fs::rename(Fresh, path());
    if (IsGood())
      return Error::success();
    return unusable(Code ? Code.message() : "the build left files out");
  });
}

} // namespace ptxforge

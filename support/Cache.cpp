// An entry is built in a scratch folder beside its place and renamed, under a
// lock on the folder that holds both. The kernel drops the lock when its holder
// dies, and the next holder sweeps up what a killed one left.

#include "support/Cache.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "support/Process.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/xxhash.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

std::string digest(ArrayRef<std::string> Parts) {
  return utohexstr(xxh3_64bits(join(Parts, StringRef("\0", 1))),
                   /*LowerCase=*/true, /*Width=*/16);
}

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

bool CacheEntry::holds(ArrayRef<std::string> Files) const {
  return all_of(Files, [&](const std::string &Name) {
    uint64_t Size = 0;
    return !sys::fs::file_size(file(Name), Size) && Size > 0;
  });
}

Error CacheEntry::ensure(function_ref<bool()> IsGood,
                         function_ref<Error(const std::string &)> Build) const {
  if (IsGood())
    return Error::success();
  auto Unusable = [&](const std::string &Why) {
    return failure("cannot write to the cache folder " + printable(Home) +
                   ": " + Why +
                   help("choose another with --cache-dir or PTXFORGE_CACHE"));
  };
  if (std::error_code Code = sys::fs::create_directories(Home))
    return Unusable(Code.message());
  int Lock = open(Home.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (Lock < 0)
    return Unusable(sys::StrError());
  scope_exit Unlock([&] { close(Lock); });
  // Some network file systems have no locks. There, runs only repeat work.
  bool Alone = sys::RetryAfterSignal(-1, flock, Lock, LOCK_EX) == 0;
  if (IsGood())
    return Error::success();
  if (Alone)
    for (const std::string &Leftover : listFolder(Home))
      std::ignore = sys::fs::remove_directories(Leftover);

  Expected<ScratchFolder> Scratch = ScratchFolder::create(Home);
  if (!Scratch)
    return Unusable(toString(Scratch.takeError()));
  std::string Fresh = Scratch->file("ready");
  if (std::error_code Code = sys::fs::create_directory(Fresh))
    return Unusable(Code.message());
  if (Error E = Build(Fresh))
    return E;
  std::error_code Code = sys::fs::rename(Fresh, path());
  if (IsGood())
    return Error::success();
  return Unusable(Code ? Code.message() : "the build left files out");
}

} // namespace ptxforge

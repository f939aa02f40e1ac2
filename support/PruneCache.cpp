// llvm::pruneCache removes single files, and knows of no users. Our entries are
// folders, so only its policy is shared.

#include "support/PruneCache.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/Regex.h"
#include <fcntl.h>
#include <sys/file.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

namespace {
struct StoredEntry {
  std::string Home;
  sys::TimePoint<> LastUse;
  uint64_t Bytes = 0;
};
} // namespace

/// An older ptxcc claims nothing, so it may still be using an entry this young.
static constexpr std::chrono::minutes UnclaimedGrace(10);

Expected<CachePruningPolicy> readCachePolicy() {
  std::string Given =
      sys::Process::GetEnv("PTXFORGE_CACHE_POLICY").value_or("");
  auto Refuse = [&](const Twine &Why) {
    return failure(
        "bad value in PTXFORGE_CACHE_POLICY: " + printable(Why.str()) +
        help("write it as prune_after=24h:cache_size_bytes=2g"));
  };
  // LLVM's parser reads the last letter of a value without looking for one.
  for (StringRef Setting : split(Given, ':'))
    if (!Setting.empty() && Setting.split('=').second.empty())
      return Refuse("'" + Setting + "' has no value");
  Expected<CachePruningPolicy> Policy = parseCachePruningPolicy(
      "prune_interval=1h:prune_after=720h:cache_size_bytes=5g:cache_size=0%:" +
      Given);
  if (!Policy)
    return Refuse(toString(Policy.takeError()));
  return Policy;
}

static bool hasUseMark(StringRef Home) {
  return sys::fs::is_directory(joinPath(Home, CacheEntry::UseMark));
}

/// The user may have chosen a folder that holds other things too.
static bool isEntry(StringRef Path) {
  static const Regex Any("-[0-9a-f]{16}$"),
      Older("^(cargo|(sysroot|crate|headers)-(.*-)?sm_[0-9]+[a-z]?)-[0-9a-f]{"
            "16}$");
  return sys::fs::get_file_type(Path, /*Follow=*/false) ==
             sys::fs::file_type::directory_file &&
         (hasUseMark(Path) ? Any : Older).match(sys::path::filename(Path));
}

static sys::TimePoint<> modificationTime(const Twine &Path) {
  sys::fs::file_status Status;
  return sys::fs::status(Path, Status) ? sys::TimePoint<>()
                                       : Status.getLastModificationTime();
}

static StoredEntry measureEntry(const std::string &Home) {
  bool IsMarked = hasUseMark(Home);
  StoredEntry Entry{
      Home,
      modificationTime(IsMarked ? joinPath(Home, CacheEntry::UseMark) : Home)};
  for (const std::string &Name : listTree(Home)) {
    sys::fs::file_status Status;
    if (sys::fs::status(joinPath(Home, Name), Status, /*follow=*/false))
      continue;
    Entry.Bytes += Status.getSize();
    if (!IsMarked)
      Entry.LastUse = std::max({Entry.LastUse, Status.getLastAccessedTime(),
                                Status.getLastModificationTime()});
  }
  return Entry;
}

/// Fails if a process uses or builds the entry.
static bool removeEntry(const std::string &Home) {
  std::string Mark = joinPath(Home, CacheEntry::UseMark);
  std::ignore = sys::fs::create_directory(Mark);
  int Building = open(Home.c_str(), O_RDONLY | O_CLOEXEC);
  int Using = open(Mark.c_str(), O_RDONLY | O_CLOEXEC);
  scope_exit Unlock([&] {
    close(Building);
    close(Using);
  });
  // Renamed, it is gone at once. If we die, the rest still looks like an entry.
  std::string Doomed =
      joinPath(sys::path::parent_path(Home), "pruned-" + digest({Home}));
  if (flock(Building, LOCK_EX | LOCK_NB) || flock(Using, LOCK_EX | LOCK_NB) ||
      sys::fs::rename(Home, Doomed))
    return false;
  for (const std::string &Path : listFolder(Doomed))
    if (sys::path::filename(Path) != CacheEntry::UseMark &&
        sys::fs::remove(Path))
      std::ignore = sys::fs::remove_directories(Path);
  std::ignore = sys::fs::remove_directories(Doomed);
  return true;
}

static uint64_t maxCacheBytes(const CachePruningPolicy &Policy, StringRef Root,
                              uint64_t Bytes) {
  uint64_t Max = Policy.MaxSizeBytes ? Policy.MaxSizeBytes : UINT64_MAX;
  if (unsigned Percent = Policy.MaxSizePercentageOfAvailableSpace)
    if (ErrorOr<sys::fs::space_info> Disk = sys::fs::disk_space(Root))
      Max = std::min(Max, (Disk->available + Bytes) / 100 * Percent);
  return Max;
}

void prune(const Cache &TheCache, const CachePruningPolicy &Policy) {
  const std::string &Root = TheCache.root();
  std::string Stamp = joinPath(Root, ".pruned");
  sys::TimePoint<> Now = std::chrono::system_clock::now(),
                   Last = modificationTime(Stamp);
  // A new entry changes the folder's time.
  if (!Policy.Interval ||
      (Now - Last < *Policy.Interval && modificationTime(Root) <= Last))
    return;

  std::vector<StoredEntry> Entries;
  uint64_t Bytes = 0;
  for (const std::string &Path : listFolder(Root))
    if (isEntry(Path))
      Bytes += Entries.emplace_back(measureEntry(Path)).Bytes;
  if (Entries.empty())
    return;
  std::ranges::sort(Entries, {}, &StoredEntry::LastUse);
  uint64_t MaxBytes = maxCacheBytes(Policy, Root, Bytes),
           Count = Entries.size();
  for (const StoredEntry &Entry : Entries) {
    auto Age = std::chrono::floor<std::chrono::seconds>(Now - Entry.LastUse);
    bool IsOld = Policy.Expiration.count() && Age > Policy.Expiration;
    bool IsFull = Bytes > MaxBytes ||
                  (Policy.MaxSizeFiles && Count > Policy.MaxSizeFiles);
    if ((IsOld || IsFull) && (hasUseMark(Entry.Home) || Age > UnclaimedGrace) &&
        removeEntry(Entry.Home)) {
      Bytes -= Entry.Bytes;
      --Count;
    }
  }
  close(open(Stamp.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666));
}

} // namespace ptxforge

// What takes long to build and seldom changes: Rust's libraries, and
// precompiled headers.

#ifndef PTXFORGE_SUPPORT_CACHE_H
#define PTXFORGE_SUPPORT_CACHE_H

#include "support/Checksums.h"
#include "llvm/ADT/STLFunctionalExtras.h"

namespace ptxforge {

/// A folder of the cache.
class CacheEntry {
public:
  /// The empty folder in an entry's home that its users lock and touch.
  static constexpr llvm::StringLiteral UseMark = "in-use";

  explicit CacheEntry(std::string Home) : Home(std::move(Home)) {}

  std::string path() const { return Home + "/ready"; }
  std::string file(const llvm::Twine &Name) const;

  /// Notes a use, and keeps the entry from being pruned while we run.
  void claim() const;
  /// Claims the entry, and does \p Work once no other process works on it.
  /// That is told whether the file system could promise so.
  llvm::Error lock(llvm::function_ref<llvm::Error(bool)> Work) const;

  /// Unless the entry \p IsGood, has \p Build fill a new folder, which becomes
  /// the entry, whole or not at all. Of parallel runs one builds, and the rest
  /// wait.
  llvm::Error
  ensure(llvm::function_ref<bool()> IsGood,
         llvm::function_ref<llvm::Error(const std::string &)> Build) const;
  /// Whether the entry has \p Files, and is still as ensure() built it.
  bool holds(llvm::ArrayRef<std::string> Files) const;

private:
  llvm::Error unusable(const llvm::Twine &Why) const;

  std::string Home;
};

/// For the key of what is built against the entry whose path() is \p Path: two
/// builds of one entry need not be interchangeable.
std::string checksumOfEntry(llvm::StringRef Path);

class Cache {
public:
  /// \p Chosen is the value of --cache-dir, if any.
  explicit Cache(llvm::StringRef Chosen);

  /// \p Key lists all that the contents depend on; \p Name is for people.
  std::string folder(const llvm::Twine &Name,
                     llvm::ArrayRef<std::string> Key) const;
  const std::string &root() const { return Root; }

private:
  std::string Root;
};

} // namespace ptxforge

#endif

// What takes long to build and seldom changes: Rust's libraries, and
// precompiled headers.

#ifndef PTXFORGE_SUPPORT_CACHE_H
#define PTXFORGE_SUPPORT_CACHE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/Support/Error.h"
#include <string>

namespace ptxforge {

/// A folder of the cache. It appears whole or not at all.
class CacheEntry {
public:
  explicit CacheEntry(std::string Home) : Home(std::move(Home)) {}

  std::string path() const { return Home + "/ready"; }
  std::string file(const llvm::Twine &Name) const;

  /// Unless the entry \p IsGood, has \p Build fill a new folder, which becomes
  /// the entry. Of parallel runs one builds, and the rest wait.
  llvm::Error
  ensure(llvm::function_ref<bool()> IsGood,
         llvm::function_ref<llvm::Error(const std::string &)> Build) const;
  bool holds(llvm::ArrayRef<std::string> Files) const;

private:
  std::string Home;
};

class Cache {
public:
  /// \p Chosen is the value of --cache-dir, if any.
  explicit Cache(llvm::StringRef Chosen);

  /// \p Key lists all that the contents depend on; \p Name is for people.
  std::string folder(const llvm::Twine &Name,
                     llvm::ArrayRef<std::string> Key) const;

private:
  std::string Root;
};

/// Sixteen hexadecimal digits.
std::string digest(llvm::ArrayRef<std::string> Parts);

} // namespace ptxforge

#endif

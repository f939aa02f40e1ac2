// What a link keeps for the next: the products of its parts, and of ptxas.

#ifndef PTXFORGE_SUPPORT_LINKCACHE_H
#define PTXFORGE_SUPPORT_LINKCACHE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/CachePruning.h"
#include <atomic>
#include <optional>
#include <string>
#include <vector>

namespace ptxforge {

/// Threads and processes may share one. It never fails a link: what cannot be
/// read is a miss, and what cannot be written is not kept.
class LinkCache {
public:
  using Entry = std::vector<std::string>;

  /// Keeps its files below \p Root; if that is empty, it keeps nothing.
  explicit LinkCache(llvm::StringRef Root);

  bool isOn() const { return !Folder.empty(); }
  const std::string &folder() const { return Folder; }

  /// Stands for \p Inputs and for this build of the program.
  static std::string keyOf(llvm::ArrayRef<llvm::StringRef> Inputs);

  std::optional<Entry> load(llvm::StringRef Key);
  /// Follows a load that has missed.
  void store(llvm::StringRef Key, const Entry &Fields);

  /// Whether a store has failed.
  bool isUnwritable() const { return Unwritable; }
  /// Does nothing unless something was stored.
  void prune(const llvm::CachePruningPolicy &Policy) const;

private:
  std::string Folder;
  std::atomic<bool> Grown = false, Unwritable = false;
};

/// Sixteen bytes that stand for \p Bytes.
std::string wideHash(llvm::StringRef Bytes);

} // namespace ptxforge

#endif

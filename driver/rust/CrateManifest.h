// The settings of a crate of the standard library, from its Cargo.toml.

#ifndef PTXFORGE_DRIVER_RUST_CRATEMANIFEST_H
#define PTXFORGE_DRIVER_RUST_CRATEMANIFEST_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringMap.h"
#include <set>
#include <string>
#include <vector>

namespace ptxforge {

/// Reads as much of TOML as rust-src uses. `cargo metadata` would do the same,
/// but compiling a .rs file needs neither cargo nor a sound configuration of
/// it.
class CrateManifest {
public:
  /// Without a manifest in \p Folder, every setting has its default.
  explicit CrateManifest(const std::string &Folder);

  std::string edition(llvm::StringRef Default = "2024") const;
  /// The features that this crate asks of its dependency \p Name.
  std::vector<std::string> featuresOf(llvm::StringRef Name) const;
  /// \p Asked, and all of this crate's features that they turn on.
  std::set<std::string> expand(std::vector<std::string> Asked) const;

private:
  void readPair(llvm::StringRef &Text, const std::string &Table);
  void readValue(llvm::StringRef &Text, const std::string &Key);

  /// The value, or the elements of the array, at each dotted key.
  llvm::StringMap<std::vector<std::string>> Values;
};

} // namespace ptxforge

#endif

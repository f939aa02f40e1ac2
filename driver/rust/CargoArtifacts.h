// What cargo has built, and from what.

#ifndef PTXFORGE_DRIVER_RUST_CARGOARTIFACTS_H
#define PTXFORGE_DRIVER_RUST_CARGOARTIFACTS_H

#include "driver/Frontend.h"
#include <map>

namespace ptxforge {

struct CargoLibrary {
  std::string Path, Manifest;
  /// Those that are on, with commas between them.
  std::string Features;
  /// Its bitcode, as rustc wrote it.
  std::vector<std::string> Members;
};

/// The GPU's part of one run of cargo.
struct CargoArtifacts {
  /// What was asked for, and what that needs. By name and version, since cargo
  /// reports them as they finish.
  std::multimap<std::string, CargoLibrary> Roots, Dependencies;
  std::vector<std::string> FilesRead, FilesWatched;
};

/// The file that each vendored package has beside its manifest.
inline constexpr llvm::StringLiteral VendorMark = ".cargo-checksum.json";

/// Whether \p Path is hidden, or a folder in which a tool builds.
bool isIgnored(llvm::StringRef Path);

/// \p Messages are the lines of JSON that cargo printed when it built in
/// \p Folder. \p Output is ours.
llvm::Expected<CargoArtifacts> readArtifacts(llvm::StringRef Messages,
                                             llvm::StringRef Folder,
                                             llvm::StringRef Output);

} // namespace ptxforge

#endif

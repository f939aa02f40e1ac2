// Which packages of a workspace are built.

#ifndef PTXFORGE_DRIVER_RUST_CARGOWORKSPACE_H
#define PTXFORGE_DRIVER_RUST_CARGOWORKSPACE_H

#include "driver/Frontend.h"

namespace ptxforge {

struct CargoWorkspace {
  std::string Root;
  /// As --package takes them. An empty one stands for the manifest's own.
  std::vector<std::string> Packages;
  /// Whether there are several, and each is an rlib alone. Only then can one
  /// run of cargo build them all without linking.
  bool BuildsAtOnce = false;
  /// What the choice of packages depends on.
  std::vector<std::string> FilesWatched = {};
};

llvm::Expected<CargoWorkspace> readWorkspace(const std::string &Manifest,
                                             const Job &J);

} // namespace ptxforge

#endif

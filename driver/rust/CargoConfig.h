// What the user has told cargo, in files and in the environment.

#ifndef PTXFORGE_DRIVER_RUST_CARGOCONFIG_H
#define PTXFORGE_DRIVER_RUST_CARGOCONFIG_H

#include "driver/rust/RustToolchain.h"

namespace ptxforge {

struct CargoConfig {
  /// What cargo would pass to rustc for the GPU, but for a sysroot.
  std::vector<std::string> RustFlags;
  std::vector<std::string> FilesRead;
  /// Variables that cargo would pass on to the package's build scripts, though
  /// they describe the build that runs us.
  std::vector<std::string> ForeignVariables = {};
};

/// \p Manifest is absolute.
llvm::Expected<CargoConfig> readCargoConfig(llvm::StringRef Manifest,
                                            const RustToolchain &Rust,
                                            const Job &J);

/// Runs cargo with \p Args for what it prints. Its warnings are left to the
/// build.
llvm::Expected<std::string> askCargo(std::vector<std::string> Args,
                                     const llvm::Twine &What, const Job &J);

/// The files called \p Name in \p Folder and above it, the nearest first.
std::vector<std::string> findAbove(llvm::StringRef Folder,
                                   llvm::StringRef Name);

} // namespace ptxforge

#endif

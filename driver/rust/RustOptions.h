#ifndef PTXFORGE_DRIVER_RUST_RUSTOPTIONS_H
#define PTXFORGE_DRIVER_RUST_RUSTOPTIONS_H

#include <string>
#include <vector>

namespace ptxforge {

/// What the command line asks of rustc and cargo alone.
struct RustOptions {
  std::vector<std::string> RustcArgs;
  /// Of .rs files.
  std::string Edition;
  bool Test = false;
  /// Of a Cargo.toml.
  std::vector<std::string> Packages;
  std::vector<std::string> Features;
  bool AllFeatures = false;
  bool NoDefaultFeatures = false;
};

} // namespace ptxforge

#endif

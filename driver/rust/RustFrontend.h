#ifndef PTXFORGE_DRIVER_RUST_RUSTFRONTEND_H
#define PTXFORGE_DRIVER_RUST_RUSTFRONTEND_H

#include "driver/rust/RustToolchain.h"

namespace ptxforge {

/// What tells the symbols of a crate from those of another with its name.
struct CrateIdentity {
  /// Among the .rs files of the command line.
  unsigned Place;
  /// Whether the text counts too, as it must if others are compiled apart. Then
  /// an edit renames all, and few parts of the link are found in the cache.
  bool ByText;
};

/// Compiles a .rs file as a crate.
llvm::Expected<Compiled> compileRustFile(const std::string &Path,
                                         CrateIdentity Identity,
                                         const RustToolchain &Rust,
                                         const Job &J);

/// Compiles the library of a Cargo.toml, and its dependencies.
llvm::Expected<Compiled> compileCargoPackage(const std::string &Manifest,
                                             const RustToolchain &Rust,
                                             const Job &J);

// What those two share.

/// What the command line asks of the user's own crates.
std::vector<std::string> userFlags(const Job &J);

/// The prerequisites of the first rule that rustc or cargo wrote to \p Path.
std::vector<std::string> readDepInfo(llvm::StringRef Path);

/// Adds bitcode that rustc wrote, for the linker to prepare.
llvm::Error addModule(Compiled &Result, llvm::StringRef Name,
                      llvm::StringRef Bitcode);

} // namespace ptxforge

#endif

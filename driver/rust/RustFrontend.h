#ifndef PTXFORGE_DRIVER_RUST_RUSTFRONTEND_H
#define PTXFORGE_DRIVER_RUST_RUSTFRONTEND_H

#include "driver/rust/RustToolchain.h"

namespace ptxforge {

/// Compiles a .rs file as a crate. \p Twin tells apart the crates of one link
/// whose roots have the same file name.
llvm::Expected<Compiled> compileRustFile(const std::string &Path, unsigned Twin,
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

/// Adds bitcode that rustc wrote, made ready for the linker.
llvm::Error addModule(Compiled &Result, llvm::StringRef Name,
                      llvm::StringRef Bitcode);

} // namespace ptxforge

#endif

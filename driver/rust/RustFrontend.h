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

} // namespace ptxforge

#endif

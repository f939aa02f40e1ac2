// `cargo ptx`: cargo itself, told to build for the GPU, to link with ptxld and
// to run with ptxrun.

#ifndef PTXFORGE_DRIVER_RUST_CARGOPTX_H
#define PTXFORGE_DRIVER_RUST_CARGOPTX_H

#include "driver/rust/RustToolchain.h"

namespace ptxforge {

/// What rustc needs to compile with std and to link with ptxld. Builds std if
/// the cache lacks it.
llvm::Expected<std::vector<std::string>>
rustflagsWithStd(const RustToolchain &Rust, const Job &J);

/// The call of cargo for \p Words, which start with its command.
llvm::Expected<Command> cargoForGpu(llvm::ArrayRef<std::string> Words,
                                    const RustToolchain &Rust, const Job &J);

} // namespace ptxforge

#endif

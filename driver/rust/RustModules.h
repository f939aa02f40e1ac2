// The bitcode that rustc writes, on its way to the linker or to a file.

#ifndef PTXFORGE_DRIVER_RUST_RUSTMODULES_H
#define PTXFORGE_DRIVER_RUST_RUSTMODULES_H

#include "linker/Config.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace ptxforge {

/// Runs prepareRust on a module, if it would change anything.
llvm::Expected<std::string> prepareRustBitcode(llvm::MemoryBufferRef Bitcode);

/// Joins \p Modules into the one file that -c writes, which is stamped as
/// needing Rust's libraries for \p G.
llvm::Expected<std::string> makeRustObject(llvm::ArrayRef<Input> Modules,
                                           const Gpu &G);

/// The GPU in that stamp, if \p Bytes, an object or an archive, hold one.
const Gpu *findRustStamp(llvm::StringRef Bytes);

} // namespace ptxforge

#endif

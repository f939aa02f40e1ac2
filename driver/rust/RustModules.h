// The bitcode that rustc writes, on its way to the linker or to a file.

#ifndef PTXFORGE_DRIVER_RUST_RUSTMODULES_H
#define PTXFORGE_DRIVER_RUST_RUSTMODULES_H

#include "linker/Config.h"
#include "llvm/Support/MemoryBufferRef.h"

namespace llvm {
struct NewArchiveMember;
} // namespace llvm

namespace ptxforge {

/// Runs prepareRust on a module, if it would change anything.
llvm::Expected<std::string> prepareRustBitcode(llvm::MemoryBufferRef Bitcode);

/// Adds those that the debug info of \p Module tells.
llvm::Error readRustSignatures(const Input &Module, Signatures &Found);

llvm::Error writeRustArchive(const std::string &Path,
                             llvm::ArrayRef<llvm::NewArchiveMember> Members);

/// Runs prepareStd on the members of the rlib at \p Path.
llvm::Error prepareStdRlib(const std::string &Path);

/// Which of Rust's libraries an object needs.
struct RustStamp {
  /// Null if it needs none.
  const Gpu *For = nullptr;
  bool UsesStd = false;
};

/// Joins \p Modules into the one file that -c writes.
llvm::Expected<std::string> makeRustObject(llvm::ArrayRef<Input> Modules,
                                           RustStamp Stamp);

/// \p Bytes are an object or an archive.
RustStamp findRustStamp(llvm::StringRef Bytes);

} // namespace ptxforge

#endif

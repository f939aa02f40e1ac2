// Rust's std for a GPU, which is built when a crate first needs it.

#ifndef PTXFORGE_DRIVER_RUST_STDLIBRARY_H
#define PTXFORGE_DRIVER_RUST_STDLIBRARY_H

#include "driver/rust/RustToolchain.h"

namespace ptxforge {

class StdLibrary {
public:
  StdLibrary(const RustToolchain &Rust, const Job &J);

  bool isBuilt() const;
  llvm::Error ensure() const;

  /// Tells one build from another.
  std::string checksum() const { return checksumOfEntry(Entry.path()); }

  /// What a crate needs, beside the toolchain's flags, to use std or `test`.
  std::vector<std::string> flags() const;
  /// The archives to link, after the toolchain's.
  std::vector<Input> libraries() const;

private:
  llvm::Error build(const std::string &Folder) const;

  const RustToolchain &Rust;
  const Job &J;
  CacheEntry Entry;
};

/// Whether rustc has failed with these \p Errors for want of std.
bool missesStd(llvm::StringRef Errors);

} // namespace ptxforge

#endif

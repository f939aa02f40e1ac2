#ifndef PTXFORGE_DRIVER_RUST_NEWPACKAGE_H
#define PTXFORGE_DRIVER_RUST_NEWPACKAGE_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace ptxforge {

/// `cargo ptx new`. \p Words are a path, and options for `cargo new`.
llvm::Error newPackage(llvm::ArrayRef<std::string> Words);

} // namespace ptxforge

#endif

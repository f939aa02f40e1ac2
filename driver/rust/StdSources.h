// The crates of the registry that std depends on.

#ifndef PTXFORGE_DRIVER_RUST_STDSOURCES_H
#define PTXFORGE_DRIVER_RUST_STDSOURCES_H

#include "driver/Frontend.h"
#include "llvm/ADT/StringMap.h"

namespace ptxforge {

/// The folder of each of \p Packages, in the version that the rust-src in
/// \p Library locks. Where that has no `vendor` folder, cargo fetches them.
llvm::Expected<llvm::StringMap<std::string>>
findStdPackages(const std::string &Library,
                llvm::ArrayRef<llvm::StringRef> Packages, const Job &J);

} // namespace ptxforge

#endif

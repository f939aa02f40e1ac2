#ifndef PTXFORGE_DRIVER_RUST_CARGOFOLDER_H
#define PTXFORGE_DRIVER_RUST_CARGOFOLDER_H

#include "driver/Frontend.h"

namespace ptxforge {

/// Lets \p Build run cargo with \p Folder as its target folder, having emptied
/// that if cargo would be misled by it. \p Workspace is where cargo runs rustc.
/// \p Build adds to its argument the files that only build scripts watch.
llvm::Error buildInCargoFolder(
    const CacheEntry &Folder, llvm::StringRef Workspace, Diagnostics &Diag,
    llvm::function_ref<llvm::Error(std::vector<std::string> &)> Build);

} // namespace ptxforge

#endif

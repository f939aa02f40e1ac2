#ifndef PTXFORGE_DRIVER_READFRONTENDOPTIONS_H
#define PTXFORGE_DRIVER_READFRONTENDOPTIONS_H

#include "driver/Options.h"
#include "driver/clang/ClangOptions.h"
#include "driver/rust/RustOptions.h"

namespace ptxforge {

ClangOptions readClangOptions(const llvm::opt::ArgList &Args);
RustOptions readRustOptions(const llvm::opt::ArgList &Args);

} // namespace ptxforge

#endif

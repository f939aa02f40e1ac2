#ifndef PTXFORGE_DRIVER_CLANG_PRECOMPILEDHEADER_H
#define PTXFORGE_DRIVER_CLANG_PRECOMPILEDHEADER_H

#include "driver/clang/ClangInvocation.h"

namespace ptxforge {

/// The prelude of \p Args, precompiled into the cache if it is not there yet.
llvm::Expected<std::string> precompilePrelude(const ClangArgs &Args,
                                              const Job &J);

} // namespace ptxforge

#endif

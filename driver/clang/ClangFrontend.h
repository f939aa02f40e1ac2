#ifndef PTXFORGE_DRIVER_CLANG_CLANGFRONTEND_H
#define PTXFORGE_DRIVER_CLANG_CLANGFRONTEND_H

#include "driver/Frontend.h"

namespace ptxforge {

/// Compiles CUDA C++, C or C++ to one module, in process.
llvm::Expected<Compiled> compileWithClang(const std::string &Path,
                                          const Job &J);

} // namespace ptxforge

#endif

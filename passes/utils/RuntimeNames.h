// Functions that a program may use without defining them.

#ifndef PTXFORGE_PASSES_UTILS_RUNTIMENAMES_H
#define PTXFORGE_PASSES_UTILS_RUNTIMENAMES_H

#include "llvm/ADT/StringRef.h"

namespace ptxforge {

/// Whether the CUDA driver defines \p Name when it loads the module.
bool isSuppliedByDriver(llvm::StringRef Name);

/// Whether \p Name is one of C's or CUDA's inexact math functions.
bool isMathFunction(llvm::StringRef Name);

} // namespace ptxforge

#endif

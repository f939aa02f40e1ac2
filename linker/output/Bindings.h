// Source code through which a host launches the kernels. docs/launching.md
// describes both kinds.

#ifndef PTXFORGE_LINKER_OUTPUT_BINDINGS_H
#define PTXFORGE_LINKER_OUTPUT_BINDINGS_H

#include "linker/output/Outputs.h"

namespace ptxforge {

/// For C and C++. Its names start with that of the file at \p Path.
std::string cHeader(const LinkedProgram &Linked, llvm::StringRef Path);

/// For the crate ptxforge-launch.
std::string rustLaunchers(const LinkedProgram &Linked);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_SUPPORT_DEMANGLE_H
#define PTXFORGE_SUPPORT_DEMANGLE_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace ptxforge {

/// The name as the user wrote it: demangled from C++ or either Rust scheme.
std::string displayName(llvm::StringRef Symbol);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_LINKER_RESOLVE_BUILTINS_H
#define PTXFORGE_LINKER_RESOLVE_BUILTINS_H

#include "llvm/ADT/StringRef.h"
#include <string>

namespace ptxforge {

/// Textual IR that defines the C function \p Name, or "" if we have none.
std::string builtinDefinition(llvm::StringRef Name);

} // namespace ptxforge

#endif

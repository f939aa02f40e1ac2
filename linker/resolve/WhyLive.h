#ifndef PTXFORGE_LINKER_RESOLVE_WHYLIVE_H
#define PTXFORGE_LINKER_RESOLVE_WHYLIVE_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class Module;
class raw_ostream;
} // namespace llvm

namespace ptxforge {

/// Prints the chain from a root to each symbol whose name, mangled or not, is
/// \p Pattern or matches it as a glob.
void printWhyLive(const llvm::Module &M, llvm::StringRef Pattern,
                  llvm::raw_ostream &OS);

} // namespace ptxforge

#endif

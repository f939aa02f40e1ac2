#ifndef PTXFORGE_LINKER_OUTPUT_DEPENDENCYFILE_H
#define PTXFORGE_LINKER_OUTPUT_DEPENDENCYFILE_H

#include "linker/Config.h"
#include "llvm/Support/Error.h"

namespace ptxforge {

/// A rule for Make: the output of \p C depends on \p FilesRead.
llvm::Expected<std::string>
dependencyFile(llvm::ArrayRef<std::string> FilesRead, const Config &C);

/// Spells \p Path as the target of a rule.
std::string quoteTarget(llvm::StringRef Path);

} // namespace ptxforge

#endif

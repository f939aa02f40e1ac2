#ifndef PTXFORGE_DRIVER_READCONFIG_H
#define PTXFORGE_DRIVER_READCONFIG_H

#include "driver/Options.h"
#include "linker/Config.h"

namespace ptxforge {

/// Reads the options that both programs have. The result has one program, whose
/// GPU is --target-cpu as given.
Config readConfig(const Tool &T, const llvm::opt::ArgList &Args,
                  Diagnostics &Diag);

/// Whether -W\p Name is the linker's rather than Clang's.
bool isLinkerWarning(llvm::StringRef Name);

/// The usual ending of a file of that kind, with its dot.
llvm::StringRef suffixOf(OutputKind Kind);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_DRIVER_REPRODUCE_H
#define PTXFORGE_DRIVER_REPRODUCE_H

#include "driver/Options.h"
#include "linker/Config.h"

namespace ptxforge {

/// Writes the tar file of --reproduce. In the folder that it unpacks to,
/// `ptxld @response.txt` repeats the link.
llvm::Error writeReproducer(const llvm::opt::ArgList &Args, const Config &C);

/// Whether \p ResponseFile is that of an archive from before --debug mattered.
bool isFirstFormatReplay(llvm::StringRef ResponseFile);

} // namespace ptxforge

#endif

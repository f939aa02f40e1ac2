#ifndef PTXFORGE_DRIVER_NVCCOPTIONS_H
#define PTXFORGE_DRIVER_NVCCOPTIONS_H

#include "driver/Options.h"

namespace ptxforge {

/// Rewrites those of nvcc's spellings that the table of options cannot hold.
llvm::SmallVector<const char *>
respellNvccWords(llvm::ArrayRef<const char *> Words, llvm::StringSaver &Saver);

/// The command line again, with ours in place of each of nvcc's options.
llvm::SmallVector<const char *>
translateNvccOptions(const llvm::opt::InputArgList &Args,
                     llvm::StringSaver &Saver, Diagnostics &Diag);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_DRIVER_RESPONSEFILES_H
#define PTXFORGE_DRIVER_RESPONSEFILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"

namespace llvm {
class StringSaver;
} // namespace llvm

namespace ptxforge {

/// Replaces each @file by the arguments that it holds, and adds its path to
/// \p FilesRead.
llvm::Expected<llvm::SmallVector<const char *>>
expandResponseFiles(llvm::ArrayRef<const char *> Args, llvm::StringSaver &Saver,
                    std::vector<std::string> &FilesRead);

/// Removes the next word from the text of a response file, if one is left.
std::optional<std::string> takeResponseWord(llvm::StringRef &Text);

/// Spells \p Word so that a response file gives it back whole.
std::string quoteForResponseFile(llvm::StringRef Word);

} // namespace ptxforge

#endif

// Reading whole files, and writing them so that a failure leaves the old ones.

#ifndef PTXFORGE_SUPPORT_FILES_H
#define PTXFORGE_SUPPORT_FILES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/Support/Error.h"
#include "llvm/Support/MemoryBuffer.h"

namespace ptxforge {

/// "-" is standard input. A larger file than \p MaxMiB is an error.
llvm::Expected<std::unique_ptr<llvm::MemoryBuffer>>
readFile(llvm::StringRef Path, uint64_t MaxMiB = 2048);

struct OutputFile {
  std::string Path; ///< "-" is standard output.
  std::string Contents;
};

/// Writes every file beside its place, and renames them only once all are
/// whole. Devices and pipes are written directly.
llvm::Error writeFiles(llvm::ArrayRef<OutputFile> Files);

/// Names a by-product of \p Output. That of a device or a pipe is called after
/// a.out, in the working folder.
std::string besideOutput(llvm::StringRef Output, const llvm::Twine &Suffix);

std::string joinPath(const llvm::Twine &Folder, const llvm::Twine &Name);
std::string absolutePath(llvm::StringRef Path);

/// The paths of a folder's entries, sorted. Empty if it cannot be read.
std::vector<std::string> listFolder(const llvm::Twine &Folder);

/// All that is below \p Folder but for folders, relative to it. Links are not
/// followed.
std::vector<std::string> listTree(llvm::StringRef Folder);

/// Refuses \p Outputs if two are one file, or if one is among \p Inputs, by
/// whatever name.
llvm::Error validateOutputs(llvm::ArrayRef<std::string> Outputs,
                            llvm::ArrayRef<std::string> Inputs);

} // namespace ptxforge

#endif

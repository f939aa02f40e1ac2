// The files of a link, mapped and told apart by content, but not yet parsed.

#ifndef PTXFORGE_LINKER_INPUT_INPUTFILES_H
#define PTXFORGE_LINKER_INPUT_INPUTFILES_H

#include "linker/Config.h"
#include "llvm/Support/MemoryBuffer.h"
#include <deque>

namespace llvm::object {
class Archive;
} // namespace llvm::object

namespace ptxforge {

class Diagnostics;

/// One module's bytes.
struct InputFile {
  std::string Name; ///< For messages.
  llvm::StringRef Bytes;
  bool IsMathLibrary = false;
  /// Its place among the modules of the command line; a runtime comes last.
  size_t Rank = SIZE_MAX;
  bool IsUnprepared = false; ///< As in Input.
};

struct ArchiveFile {
  ArchiveFile();
  ~ArchiveFile();

  std::unique_ptr<llvm::object::Archive> Archive;
  bool IsRlib = false;
  /// In file order, without rustc's metadata.
  std::vector<InputFile> Members;
  /// Each member's offset, by which the symbol table knows it.
  std::vector<uint64_t> Offsets;
};

struct InputFiles {
  /// Named on the command line, or members under --whole-archive.
  std::vector<InputFile> Objects;
  std::deque<ArchiveFile> Archives;
  /// Every file that was opened.
  std::vector<std::string> Paths;
  std::vector<std::unique_ptr<llvm::MemoryBuffer>> Buffers;
  size_t ModuleCount = 0;
};

InputFiles mapInputs(const Program &P, const Config &C, Diagnostics &Diag);

/// The file that \p In stands for, after searching for a library.
llvm::Expected<std::string> findInput(const Input &In, const Config &C);

/// The files that mapInputs() would open, found without emptying a pipe.
std::vector<std::string> listInputs(const Program &P, const Config &C);

/// Whether \p Bytes are text that defines nothing in IR, such as a licence.
bool isOtherText(llvm::StringRef Bytes);

} // namespace ptxforge

#endif

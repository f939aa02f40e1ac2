// What ptxcc asks of a front end, and what it gets back.

#ifndef PTXFORGE_DRIVER_FRONTEND_H
#define PTXFORGE_DRIVER_FRONTEND_H

#include "linker/Config.h"
#include "support/Cache.h"

namespace ptxforge {

class Diagnostics;
class Target;
struct ClangOptions;
struct RustOptions;

enum class DebugLevel : uint8_t { None, Lines, Full };

/// The settings for compiling sources for one GPU.
struct Job {
  const ClangOptions &ForClang;
  const RustOptions &ForRust;
  const Config &C;
  const Target &TheTarget;
  const Cache &TheCache;
  DebugLevel Debug;
  /// Print each step, and run none.
  bool DryRun;
  Diagnostics &Diag;
  /// Of the source at hand, if that is for Clang: "c", "c++" or "cuda".
  llvm::StringRef ClangLanguage = "";
  /// The source is compiled a second time, quietly and with full debug info.
  bool IsForTypes = false;

  /// Prints \p Step under -v or -###, and returns whether to run it.
  bool announce(const llvm::Twine &Step) const;
};

struct Compiled {
  /// Bitcode, in memory.
  std::vector<Input> Modules;
  std::vector<std::string> FilesRead;
  /// What may have been read, and may include our own outputs.
  std::vector<std::string> FilesWatched = {};
  /// Whether it is Rust that must be linked with std.
  bool UsesStd = false;
};

/// As -O spells it.
char levelLetter(OptLevel Level);

/// A file that is installed with ptxcc, such as "rust/ptxforge".
llvm::Expected<std::string> findResource(llvm::StringRef Name);

/// The libptxforge_host that is installed with it.
llvm::Expected<std::string> findHostLibrary();

} // namespace ptxforge

#endif

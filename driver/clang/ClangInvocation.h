// From ptxcc's options to a Clang that is ready to run.

#ifndef PTXFORGE_DRIVER_CLANG_CLANGINVOCATION_H
#define PTXFORGE_DRIVER_CLANG_CLANGINVOCATION_H

#include "driver/Frontend.h"

namespace clang {
class CompilerInstance;
} // namespace clang

namespace ptxforge {

/// Arguments for Clang's driver, in parts.
struct ClangArgs {
  /// "c", "c++" or "cuda".
  std::string Language;
  /// The header that comes before the source.
  std::string Prelude;
  bool HasToolkit = false;
  /// The folder of the toolkit's headers, if there is one.
  std::string ToolkitHeaders;
  /// All that can change the meaning of the prelude, but for macros.
  std::vector<std::string> Settings;
  /// The user's -D and -U, each as one word.
  std::vector<std::string> Macros;
  /// What matters only to the source.
  std::vector<std::string> Rest;

  bool isCuda() const { return Language == "cuda"; }
};

llvm::Expected<ClangArgs> clangArgsFor(const Job &J);

/// Clang's messages go to \p Messages. Null if the arguments are bad.
std::unique_ptr<clang::CompilerInstance>
createClang(llvm::ArrayRef<std::string> Args, llvm::raw_ostream &Messages);

} // namespace ptxforge

#endif

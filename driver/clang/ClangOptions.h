#ifndef PTXFORGE_DRIVER_CLANG_CLANGOPTIONS_H
#define PTXFORGE_DRIVER_CLANG_CLANGOPTIONS_H

#include <string>
#include <vector>

namespace ptxforge {

/// What the command line asks of Clang alone.
struct ClangOptions {
  /// The values of -std; a link may have both C and C++.
  std::vector<std::string> Standards;
  /// The values of -Xclang.
  std::vector<std::string> FrontEndArgs;
  /// Each -D and -U, as one word.
  std::vector<std::string> Macros;
  /// Include folders, forced includes and warnings, as Clang spells them.
  std::vector<std::string> SourceArgs;
};

} // namespace ptxforge

#endif

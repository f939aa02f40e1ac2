// How errors and warnings are worded, counted and printed.
//
// A message is a headline followed by lines that start with ">>> ", added with
// note() and help(). A stage reports all its errors; its caller then stops.

#ifndef PTXFORGE_SUPPORT_DIAGNOSTICS_H
#define PTXFORGE_SUPPORT_DIAGNOSTICS_H

#include "llvm/ADT/StringRef.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/Error.h"
#include <string>

namespace ptxforge {

class Diagnostics {
public:
  Diagnostics(llvm::StringRef Program, llvm::raw_ostream &OS)
      : Program(Program), OS(OS) {}

  void error(const llvm::Twine &Message);
  /// Reports \p E unless it is a success, and returns whether it was one.
  bool expect(llvm::Error E);
  void warn(const llvm::Twine &Message);
  /// Prints only under -v. Any thread may call this one.
  void log(const llvm::Twine &Message);
  /// Passes on what another program printed.
  void forward(llvm::StringRef Text);

  bool ok() const { return Errors == 0; }
  llvm::StringRef program() const { return Program; }
  llvm::raw_ostream &stream() { return OS; }

  unsigned ErrorLimit = 20; ///< 0 means no limit.
  bool Verbose = false;
  bool FatalWarnings = false;

private:
  std::string Program;
  llvm::raw_ostream &OS;
  unsigned Errors = 0;
};

std::string note(const llvm::Twine &Text);
std::string help(const llvm::Twine &Text);
llvm::Error failure(const llvm::Twine &Message);

/// Escapes control characters and bytes that are not UTF-8, so that a path or a
/// symbol stays text, on its line.
std::string printable(llvm::StringRef Text);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_DRIVER_RUNTOOL_H
#define PTXFORGE_DRIVER_RUNTOOL_H

#include "driver/Options.h"
#include "linker/Config.h"

namespace ptxforge {

struct Invocation {
  const llvm::opt::InputArgList &Args;
  llvm::ArrayRef<std::string> ResponseFiles;
  Config C;
  Diagnostics &Diag;
  /// Standard output, unless the module itself goes there.
  llvm::raw_ostream &Out;

  /// Names the files that take their names from the output.
  void setOutput(llvm::StringRef Path);
  /// Every file that the call may write, given the output.
  std::vector<std::string> outputs() const;
  /// Refuses \p Outputs if one would replace another, or a file that is known
  /// by now to be read. Returns whether all is still well.
  bool protectInputs(llvm::ArrayRef<std::string> Outputs) const;
};

/// What both programs do around their own work: set-up, the command line,
/// --help and its kin, the time trace, and the exit.
[[noreturn]] void runTool(const Tool &T, int Argc, char **Argv,
                          llvm::function_ref<void(Invocation &)> Work);

} // namespace ptxforge

#endif

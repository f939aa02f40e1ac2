// The option table of both programs.

#ifndef PTXFORGE_DRIVER_OPTIONS_H
#define PTXFORGE_DRIVER_OPTIONS_H

#include "llvm/Option/ArgList.h"
#include "llvm/Option/OptTable.h"

namespace llvm {
class StringSaver;
} // namespace llvm

namespace ptxforge {

class Diagnostics;

enum OptionId : uint8_t {
  OPT_INVALID = 0,
#define OPTION(...) LLVM_MAKE_OPT_ID(__VA_ARGS__),
#include "driver/Options.inc"
#undef OPTION
};

struct Tool {
  llvm::StringLiteral Name;
  llvm::StringLiteral Summary;
  bool IsCompiler;
};

/// Expands response files, and reports options that \p T does not have.
llvm::opt::InputArgList parseArgs(const Tool &T,
                                  llvm::ArrayRef<const char *> Argv,
                                  llvm::StringSaver &Saver,
                                  std::vector<std::string> &ResponseFiles,
                                  Diagnostics &Diag);

void printHelp(const Tool &T, llvm::raw_ostream &OS);

} // namespace ptxforge

#endif

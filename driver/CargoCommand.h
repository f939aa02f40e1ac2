// Called as cargo-ptx, ptxcc is cargo's subcommand `ptx`.

#ifndef PTXFORGE_DRIVER_CARGOCOMMAND_H
#define PTXFORGE_DRIVER_CARGOCOMMAND_H

#include "llvm/ADT/ArrayRef.h"
#include <string>
#include <vector>

namespace ptxforge {

struct CargoCommandLine {
  /// For ptxcc: the program's name, and the options that choose a GPU or a
  /// cache.
  std::vector<char *> Ours;
  /// For cargo, starting with its command. Empty if help is wanted.
  std::vector<std::string> Cargos;
};

CargoCommandLine splitCargoCommandLine(llvm::ArrayRef<char *> Argv);

extern const char CargoCommandHelp[];

} // namespace ptxforge

#endif

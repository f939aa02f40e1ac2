#ifndef PTXFORGE_LINKER_RESOLVE_IMPORTER_H
#define PTXFORGE_LINKER_RESOLVE_IMPORTER_H

#include "linker/input/InputFiles.h"
#include "llvm/ADT/StringSet.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

class SymbolTable;
class TargetClaims;

/// Moves what is reachable out of the input modules and into one. Until the
/// symbol table is gone, no global may be erased from that module, and those
/// left behind may still use its globals.
class Importer {
public:
  Importer(llvm::Module &Linked, SymbolTable &Symbols, TargetClaims &Claims,
           Diagnostics &Diag);
  ~Importer();

  /// Imports the exports and what the named objects offer to the host, in
  /// the order of the inputs, and returns their names.
  llvm::StringSet<> importRoots(const Program &P, const Config &C);

  /// Imports definitions for declarations that passes have added. Returns
  /// whether there were any.
  bool importMissing();

  /// Brings over what belongs to whole modules: llvm.used, debug units.
  void finish();

private:
  class Impl;
  std::unique_ptr<Impl> Self;
};

} // namespace ptxforge

#endif

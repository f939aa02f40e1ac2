#ifndef PTXFORGE_LINKER_RESOLVE_TARGETCLAIMS_H
#define PTXFORGE_LINKER_RESOLVE_TARGETCLAIMS_H

#include "linker/input/InputFiles.h"
#include "target/Target.h"
#include "llvm/ADT/DenseSet.h"

namespace llvm {
class Function;
} // namespace llvm

namespace ptxforge {

class SymbolTable;

/// The GPUs and features that the modules were built for. They must all agree
/// with the link, and without --target-cpu they choose its GPU.
class TargetClaims {
public:
  TargetClaims(const Program &P, const Config &C, Diagnostics &Diag)
      : P(P), C(C), Diag(Diag) {}

  void addFunction(const llvm::Function &F, const InputFile &File);
  /// Adds every function of the named objects.
  void addObjects(const SymbolTable &Symbols);
  /// Adds each rlib, even one that the link takes nothing from: its generic
  /// and inline code is in other crates. One member speaks for it.
  void addRlibs(const InputFiles &Files, SymbolTable &Symbols);

  /// Chooses the GPU, and checks the claims so far.
  std::optional<Target> resolve();
  /// Checks the claims added since the last check.
  void apply(Target &T);

private:
  struct Claim {
    llvm::StringRef Cpu, Features;
    const InputFile *File;
    std::string Function;
  };
  void reportMismatch(const Claim &Wrong, const Gpu &Wanted);

  const Program &P;
  const Config &C;
  Diagnostics &Diag;
  std::vector<Claim> Claims;
  llvm::DenseSet<std::tuple<llvm::StringRef, llvm::StringRef, llvm::StringRef>>
      Seen;
  size_t Applied = 0;
};

} // namespace ptxforge

#endif

// The switches for finding a fault in a pass: --disable-pass,
// --opt-bisect-limit and --verify-each.

#ifndef PTXFORGE_PASSES_PIPELINE_PASSCONTROL_H
#define PTXFORGE_PASSES_PIPELINE_PASSCONTROL_H

#include "passes/PassOptions.h"
#include <memory>

namespace llvm {
class Function;
class LLVMContext;
class OptPassGate;
class PassInstrumentationCallbacks;
} // namespace llvm

namespace ptxforge {

class Diagnostics;

/// The names that --disable-pass takes, sorted.
std::vector<llvm::StringRef> passNames();

/// Several threads may share one, unless it is bisecting.
class PassControl {
public:
  PassControl(const PassOptions &Options, Diagnostics &Diag);
  ~PassControl();

  /// Whether passes must run one at a time, so that each keeps its number.
  bool isBisecting() const { return Options.BisectLimit.has_value(); }
  bool isDisabled(llvm::StringRef Pass) const;
  /// Whether to make this run of an optional pass. \p Unit is for the log.
  bool admits(llvm::StringRef Pass, llvm::StringRef Unit);

  /// Under --verify-each, ends the program if \p Pass has left invalid IR.
  void verifyAfter(llvm::StringRef Pass, const llvm::Module &M) const;
  void verifyAfter(llvm::StringRef Pass, const llvm::Function &F) const;

  /// Puts the optimizer's passes under this control.
  void govern(llvm::PassInstrumentationCallbacks &Callbacks);
  /// Lets bisection reach the backend's optional passes.
  void govern(llvm::LLVMContext &Context);

private:
  const PassOptions &Options;
  Diagnostics &Diag;
  unsigned Runs = 0;
  std::unique_ptr<llvm::OptPassGate> BackendGate;
};

} // namespace ptxforge

#endif

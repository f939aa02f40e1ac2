// A pass is a free function, listed in Passes.def. The optimizer and the tests
// wrap it as a pass of the new pass manager.

#ifndef PTXFORGE_PASSES_PASSES_H
#define PTXFORGE_PASSES_PASSES_H

#include "passes/PassOptions.h"
#include "support/Diagnostics.h"
#include "target/Target.h"
#include "llvm/ADT/StringSet.h"

namespace llvm {
class Function;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

/// Marks the functions of libdevice and compiler_builtins.
inline constexpr llvm::StringLiteral MathLibraryAttribute = "ptxforge-library";

/// Marks the functions that rustc wrote, which it may not have optimized.
inline constexpr llvm::StringLiteral RustAttribute = "ptxforge-rust";

/// Marks an undefined function that the optimizer may yet find no use for. The
/// value is the notes that say who calls it.
inline constexpr llvm::StringLiteral DeferredAttribute = "ptxforge-deferred";

/// Marks a function with one barrier in both arms of a thread-dependent branch.
inline constexpr llvm::StringLiteral DividedAttribute = "ptxforge-divided";

/// Marks a function whose variables other threads may come to see.
inline constexpr llvm::StringLiteral SharedStackAttribute =
    "ptxforge-shared-stack";

/// On a call of software math whose result is used only if it is a NaN.
inline constexpr llvm::StringLiteral ForNansAttribute = "ptxforge-for-nans";

/// What a module pass may know and affect beside its module.
struct PassContext {
  const PassOptions &Options;
  Target &TheTarget;
  Diagnostics &Diag;

  MachineSpec machine() const {
    return {&TheTarget.gpu(), TheTarget.ptx(), Options.Level};
  }
};

#define MODULE_PASS(NAME, FUNCTION)                                            \
  void FUNCTION(llvm::Module &M, PassContext &Ctx);
#define PTX_WORKAROUND(NAME, FUNCTION, FIXED_IN)                               \
  void FUNCTION(std::string &Ptx);
#define PART_PASS(NAME, FUNCTION) bool FUNCTION(llvm::Module &M);
#define FUNCTION_PASS(NAME, FUNCTION)                                          \
  bool FUNCTION(llvm::Function &F, llvm::AnalysisManager<llvm::Function> &FAM);
#include "passes/Passes.def"

/// Gives internal linkage to every definition not named in \p Roots. Later
/// passes know a root by its linkage.
void internalize(llvm::Module &M, const llvm::StringSet<> &Roots,
                 const PassOptions &Options);

/// Undoes hide-spaces, and so has no switch.
bool showSpaces(llvm::Module &M);

/// Bounds the nesting of scopes in debug info. It spares the verifier too, so
/// \p M may be invalid.
void limitScopes(llvm::Module &M);

} // namespace ptxforge

#endif

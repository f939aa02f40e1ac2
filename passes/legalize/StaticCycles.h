#ifndef PTXFORGE_PASSES_LEGALIZE_STATICCYCLES_H
#define PTXFORGE_PASSES_LEGALIZE_STATICCYCLES_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <vector>

namespace llvm {
class GlobalValue;
} // namespace llvm

namespace ptxforge {

class Diagnostics;

/// Returns the variables and aliases that \p Starts reach through
/// initializers, each after those it names, and reports every cycle.
/// \p Resolve maps a reference to its definition, which may be in another
/// module, or to null.
std::vector<llvm::GlobalValue *> sortStatics(
    llvm::ArrayRef<llvm::GlobalValue *> Starts,
    llvm::function_ref<llvm::GlobalValue *(llvm::GlobalValue &)> Resolve,
    Diagnostics &Diag);

} // namespace ptxforge

#endif

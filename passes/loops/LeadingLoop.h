// A loop that ends in several places, or that can be improved only after a
// test, is preceded by a copy that has one exit and counts down in 32 bits. The
// loop itself does what is left, and so still decides how it ends.

#ifndef PTXFORGE_PASSES_LOOPS_LEADINGLOOP_H
#define PTXFORGE_PASSES_LOOPS_LEADINGLOOP_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Loop;
class Value;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

/// Writes a test, given the number of iterations, which is below 2^30.
using LeadingTest =
    llvm::function_ref<llvm::Value *(llvm::IRBuilderBase &, llvm::Value *)>;

/// Returns a copy of \p L that makes a multiple of \p Multiple of its first
/// iterations, if \p Test passes. \p L must be innermost, in simplified and
/// LCSSA form, and have bounds for its exits.
llvm::Loop &addLeadingLoop(llvm::Loop &L, unsigned Multiple, LeadingTest Test,
                           llvm::AnalysisManager<llvm::Function> &FAM);

} // namespace ptxforge

#endif

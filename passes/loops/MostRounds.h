#ifndef PTXFORGE_PASSES_LOOPS_MOSTROUNDS_H
#define PTXFORGE_PASSES_LOOPS_MOSTROUNDS_H

#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>

namespace llvm {
class ConstantRange;
class Loop;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace ptxforge {

/// How often \p L can go round, given the range that each integer has
/// \p OnEntry.
std::optional<uint64_t>
mostRounds(const llvm::Loop &L, llvm::ScalarEvolution &SE,
           llvm::function_ref<llvm::ConstantRange(llvm::Value *)> OnEntry);

} // namespace ptxforge

#endif

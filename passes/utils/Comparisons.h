#ifndef PTXFORGE_PASSES_UTILS_COMPARISONS_H
#define PTXFORGE_PASSES_UTILS_COMPARISONS_H

#include "llvm/IR/CmpPredicate.h"
#include <optional>

namespace ptxforge {

/// What is known of two integers or pointers. It never says "greater".
struct Comparison {
  llvm::CmpInst::Predicate Predicate;
  llvm::Value *Left, *Right;

  bool operator==(const Comparison &) const = default;
};

/// If \p V is a comparison, what is known when it has the value \p Holds.
std::optional<Comparison> asLess(llvm::Value *V, bool Holds);

} // namespace ptxforge

#endif

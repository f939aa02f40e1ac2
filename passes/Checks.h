// A check is a branch with one side that never returns: a bounds check, an
// overflow check or an assertion.

#ifndef PTXFORGE_PASSES_CHECKS_H
#define PTXFORGE_PASSES_CHECKS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class BasicBlock;
class BranchInst;
class Value;
} // namespace llvm

namespace ptxforge {

/// Tags the copy of a loop that runs only when a check may be about to fail.
inline constexpr llvm::StringLiteral FallbackLoopTag = "ptxforge.loop.fallback";

/// Whether \p BB leads straight to `unreachable`.
bool isDeadEnd(const llvm::BasicBlock &BB);

struct Check {
  llvm::BranchInst *Branch;
  /// The value of the branch's condition when the check passes.
  bool PassesOn;
  /// The check passes if each of these has that value.
  llvm::SmallVector<llvm::Value *, 2> Terms;

  llvm::BasicBlock *passed() const;
};

/// The check that ends \p BB, if one does.
std::optional<Check> findCheck(llvm::BasicBlock &BB);

} // namespace ptxforge

#endif

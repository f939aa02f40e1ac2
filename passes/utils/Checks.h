// A check is a branch with one side that never returns: a bounds check, an
// overflow check or an assertion.

#ifndef PTXFORGE_PASSES_UTILS_CHECKS_H
#define PTXFORGE_PASSES_UTILS_CHECKS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class BasicBlock;
class BranchInst;
class Instruction;
class Loop;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace ptxforge {

/// Tags the copy of a loop that runs only when a check may be about to fail.
inline constexpr llvm::StringLiteral FallbackLoopTag = "ptxforge.loop.fallback";

/// Tags a load from an array that is known to be there in whole.
inline constexpr llvm::StringLiteral ArrayReadTag = "ptxforge.array_read";

/// Tags a load that may run before the checks of earlier iterations. The loads
/// of one loop share a node.
inline constexpr llvm::StringLiteral ReadAheadTag = "ptxforge.read_ahead";

/// Tags a branch whose second way does all that the first does, but slowly.
inline constexpr llvm::StringLiteral ShortcutTag = "ptxforge.shortcut";

/// Tags a check that is reached only if it is going to fail.
inline constexpr llvm::StringLiteral MustFailTag = "ptxforge.must_fail";

/// Marks a function that tells of a panic and traps. What it does on the way is
/// of no concern to the code that calls it.
inline constexpr llvm::StringLiteral HaltAttribute = "ptxforge-halt";

/// Marks such a function if it is only called directly, and is in the end to
/// leave the trap to its callers.
inline constexpr llvm::StringLiteral TrapsAtCallerAttribute =
    "ptxforge-traps-at-caller";

/// Whether \p BB leads straight to `unreachable`.
bool isDeadEnd(const llvm::BasicBlock &BB);

/// LLVM's trap, or the same in inline PTX.
bool isTrap(const llvm::Instruction &I);

/// A trap, or a call that ends in one.
bool isHalt(const llvm::Instruction &I);

/// Whether some threads of a warp may run a copy of \p I. A panic is one
/// thread's affair, whatever its handler calls.
bool canPartWarp(const llvm::Instruction &I);

/// Whether nobody could tell that \p I ran, if the thread then traps.
bool isInvisible(const llvm::Instruction &I);

struct Check {
  llvm::BranchInst *Branch;
  /// The value of the branch's condition when the check passes.
  bool PassesOn;
  /// The check passes if each of these has that value.
  llvm::SmallVector<llvm::Value *, 2> Terms;

  llvm::BasicBlock *passed() const;
  llvm::BasicBlock *failed() const;
  /// Whether \p I, of the check's block, is used only once the check has
  /// passed.
  bool precedesAllUses(const llvm::Instruction &I) const;
  /// Whether to fail ends the launch. Anything else may be how a thread
  /// finishes.
  bool traps() const;
};

/// The check that ends \p BB, if one does.
std::optional<Check> findCheck(llvm::BasicBlock &BB);

/// Whether a check in \p L is on something that changes, other than values that
/// the loop has loaded or computed from such.
bool checksCounter(const llvm::Loop &L, llvm::ScalarEvolution &SE);

/// Whether \p L, which may be null, runs only when a check may be about to
/// fail.
bool isFallback(const llvm::Loop *L);

} // namespace ptxforge

#endif

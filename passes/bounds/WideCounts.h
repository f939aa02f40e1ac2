// Rust counts in 64 bits. If a test before a loop shows that the count fits in
// 32, the loop can end by a counter that costs a GPU half as much.

#ifndef PTXFORGE_PASSES_BOUNDS_WIDECOUNTS_H
#define PTXFORGE_PASSES_BOUNDS_WIDECOUNTS_H

#include "passes/bounds/LoopRanges.h"
#include "llvm/ADT/SmallVector.h"

namespace ptxforge {

/// How often an inner loop goes round.
struct WideCount {
  llvm::Loop *Inner;
  llvm::Value *Rounds;
};

/// Works out, in the loop's preheader, the counts of its innermost loops that
/// need 64 bits only in theory.
llvm::SmallVector<WideCount> findWideCounts(const LoopContext &Ctx);

/// Ends the inner loop by a 32-bit counter of its own.
void countIn32Bits(const WideCount &C);

} // namespace ptxforge

#endif

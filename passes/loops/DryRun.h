// `chain` and `flat_map` over arrays and fixed ranges make loops of a fixed
// length that no formula counts. Running their control at compile time does.

#ifndef PTXFORGE_PASSES_LOOPS_DRYRUN_H
#define PTXFORGE_PASSES_LOOPS_DRYRUN_H

#include <optional>

namespace llvm {
class Loop;
class LoopInfo;
class PHINode;
} // namespace llvm

namespace ptxforge {

struct DryRun {
  unsigned Trips = 0;
  /// The most that a loop within it makes in a row.
  unsigned InnerTrips = 0;
  /// How many instructions would be left if all trips were laid out in a row.
  unsigned Size = 0;
};

/// What \p L does, if it ends within \p MaxTrips. It is a
/// guess: checks are taken to pass, and nothing to wrap.
std::optional<DryRun> runDry(llvm::Loop &L, const llvm::LoopInfo &Loops,
                             unsigned MaxTrips);

/// Whether \p Phi is a constant in the second trip of \p L, by such a guess.
bool isSetInFirstTrip(llvm::PHINode &Phi, llvm::Loop &L,
                      const llvm::LoopInfo &Loops);

} // namespace ptxforge

#endif

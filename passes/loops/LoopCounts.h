#ifndef PTXFORGE_PASSES_LOOPS_LOOPCOUNTS_H
#define PTXFORGE_PASSES_LOOPS_LOOPCOUNTS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include <optional>

namespace llvm {
class ConstantRange;
class Loop;
class SCEV;
class ScalarEvolution;
class Value;
} // namespace llvm

namespace ptxforge {

class LoopCounts {
public:
  using Ranges = llvm::function_ref<llvm::ConstantRange(llvm::Value *)>;

  explicit LoopCounts(llvm::ScalarEvolution &SE) : SE(SE) {}

  /// How often \p L can go round, given the range that each integer has
  /// \p OnEntry.
  std::optional<uint64_t> mostRounds(const llvm::Loop &L, Ranges OnEntry);

private:
  struct Evaluator;

  bool isBelowOnEntry(const llvm::Loop &L, const llvm::SCEV *Start,
                      const llvm::SCEV *End);

  llvm::ScalarEvolution &SE;
  llvm::DenseMap<
      std::tuple<const llvm::Loop *, const llvm::SCEV *, const llvm::SCEV *>,
      bool>
      Below;
};

} // namespace ptxforge

#endif

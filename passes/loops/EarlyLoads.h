#ifndef PTXFORGE_PASSES_LOOPS_EARLYLOADS_H
#define PTXFORGE_PASSES_LOOPS_EARLYLOADS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class IRBuilderBase;
class Instruction;
class Loop;
class SCEV;
class ScalarEvolution;
class Value;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

/// The loads of a loop that can pass the stores of the iterations before.
class EarlyLoads {
public:
  EarlyLoads(llvm::Loop &L, llvm::AnalysisManager<llvm::Function> &FAM);

  /// The registers that they fill in each iteration: none if there is no gain.
  unsigned registers() const;

  /// Tags the loads, and writes the test that lets them pass in the first
  /// \p Rounds iterations.
  llvm::Value *emitTest(llvm::IRBuilderBase &B, llvm::Value *Rounds) const;

  /// Moves the tagged loads of \p Unrolled above its stores.
  static void hoistIn(llvm::Loop &Unrolled,
                      llvm::AnalysisManager<llvm::Function> &FAM);

  static void dropTags(llvm::Function &F);

private:
  /// Accesses at constant distances from one another.
  struct Run {
    /// The first byte in the first iteration, and how far it moves in each.
    const llvm::SCEV *Start, *Step;
    int64_t Bytes;
    llvm::SmallVector<llvm::Instruction *, 2> Accesses;
  };

  bool add(llvm::Instruction &I, llvm::SmallVectorImpl<Run> &To) const;
  /// Whether each iteration writes only within what it has read.
  bool isUpdate(const Run &Read, const Run &Write) const;

  llvm::Loop &L;
  llvm::ScalarEvolution &SE;
  llvm::SmallVector<Run, 0> Loads, Stores;
};

} // namespace ptxforge

#endif

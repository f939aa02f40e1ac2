#ifndef PTXFORGE_PASSES_LOOPS_EXITBOUNDS_H
#define PTXFORGE_PASSES_LOOPS_EXITBOUNDS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/IR/InstrTypes.h"

namespace llvm {
class IRBuilderBase;
class Loop;
class SCEV;
class ScalarEvolution;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

/// How often an exit of a loop is passed, at least, before it is taken.
struct ExitBound {
  llvm::BasicBlock *Exiting;
  /// The very number, if scalar evolution has it without a division.
  const llvm::SCEV *Count = nullptr;
  /// Otherwise the loop goes on while `Low Is High`. They start as these, and
  /// come closer by Stride.
  const llvm::SCEV *Low = nullptr, *High = nullptr, *Stride = nullptr;
  llvm::CmpInst::Predicate Is = llvm::CmpInst::ICMP_NE;
};

/// A bound for each exit of \p L, or none at all.
llvm::SmallVector<ExitBound, 2>
findExitBounds(const llvm::Loop &L, llvm::AnalysisManager<llvm::Function> &FAM);

/// Writes the number, as an i64. It may take a division.
llvm::Value *emitPasses(const ExitBound &Bound, llvm::ScalarEvolution &SE,
                        llvm::IRBuilderBase &B);

/// Writes a cheap test of whether that division is worth making.
llvm::Value *emitIsFar(const ExitBound &Bound, llvm::ScalarEvolution &SE,
                       llvm::IRBuilderBase &B);

} // namespace ptxforge

#endif

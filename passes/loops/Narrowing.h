// Working out a 64-bit integer in 32 bits.

#ifndef PTXFORGE_PASSES_LOOPS_NARROWING_H
#define PTXFORGE_PASSES_LOOPS_NARROWING_H

#include "llvm/ADT/STLFunctionalExtras.h"

namespace llvm {
class ConstantRange;
class IRBuilderBase;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

bool isWide(const llvm::Value *V);

/// Whether the low half of the result depends only on the operands' low halves.
bool ignoresHighBits(const llvm::Instruction &I);

/// Whether \p I can be done in 32 bits that stand for \p Words.
bool fitsIn(const llvm::ConstantRange &Words, llvm::Instruction &I,
            llvm::function_ref<llvm::ConstantRange(llvm::Value *)> RangeOf);

/// In instructions of the GPU.
int savedByNarrowing(const llvm::Instruction &I);

llvm::Value *lowHalf(llvm::Value *V, llvm::IRBuilderBase &B);

/// Replaces \p I, which fits, and returns what is in its place.
llvm::Value *narrow(llvm::Instruction &I, bool IsSigned);

} // namespace ptxforge

#endif

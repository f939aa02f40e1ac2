// Conversions from floats to integers that saturate.

#ifndef PTXFORGE_PASSES_UTILS_CONVERSIONS_H
#define PTXFORGE_PASSES_UTILS_CONVERSIONS_H

namespace llvm {
class IRBuilderBase;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

bool isSaturatingConversion(const llvm::Instruction &I);

/// The `cvt` for \p Conversion, to 32 or 64 bits, or null if PTX has none.
llvm::Value *emitCvt(llvm::IRBuilderBase &B, llvm::Instruction &Conversion);

} // namespace ptxforge

#endif

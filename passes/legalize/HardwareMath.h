// The GPU's instruction for a call that is kept only for NaNs.

#ifndef PTXFORGE_PASSES_LEGALIZE_HARDWAREMATH_H
#define PTXFORGE_PASSES_LEGALIZE_HARDWAREMATH_H

#include "llvm/ADT/StringRef.h"

namespace llvm {
class CallInst;
class IRBuilderBase;
class Value;
} // namespace llvm

namespace ptxforge {

/// Whether this function of libm, without its suffix, is one instruction.
bool isExactInHardware(llvm::StringRef Operation);

/// What \p Call gives, but for the bits of a NaN. \p Operation is such a
/// function, or `f16` or `bf16` for a conversion. Null if there
/// is no such instruction, or it takes other arguments.
llvm::Value *emitInHardware(llvm::StringRef Operation, llvm::CallInst &Call,
                            llvm::IRBuilderBase &B);

} // namespace ptxforge

#endif

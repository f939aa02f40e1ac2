// Most programs cannot tell the bits of a NaN: arithmetic on a NaN, and a NaN
// that arithmetic has made, may have any.

#ifndef PTXFORGE_PASSES_LEGALIZE_NANPAYLOADS_H
#define PTXFORGE_PASSES_LEGALIZE_NANPAYLOADS_H

namespace llvm {
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

/// A call that replace-software-math has left for the sake of NaNs.
bool isForNans(const llvm::Value &V);

/// Whether \p V is a float that may be any NaN, if it is one.
bool mayBeAnyNan(const llvm::Value &V);

/// Whether it could matter which NaN \p Result is.
bool bitsCanBeSeen(llvm::Instruction &Result);

} // namespace ptxforge

#endif

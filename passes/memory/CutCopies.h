#ifndef PTXFORGE_PASSES_MEMORY_CUTCOPIES_H
#define PTXFORGE_PASSES_MEMORY_CUTCOPIES_H

#include "llvm/Support/Alignment.h"

namespace llvm {
class MemIntrinsic;
} // namespace llvm

namespace ptxforge {

/// Replaces a short copy or fill by loads and stores of at most \p Widest
/// bytes. Returns whether it was one.
bool cutIntoWords(llvm::MemIntrinsic &Whole, llvm::Align Widest);

} // namespace ptxforge

#endif

// The shapes of IR that LLVM's backend is known to lower wrongly. A pass in
// workarounds/ rewrites each, and diagnose-lowering refuses any that is left.

#ifndef PTXFORGE_PASSES_UTILS_BACKENDFAULTS_H
#define PTXFORGE_PASSES_UTILS_BACKENDFAULTS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class Instruction;
class Use;
} // namespace llvm

namespace ptxforge {

/// From this many bytes on, the backend copies with a loop over bytes.
inline constexpr uint64_t BackendLoopBytes = 128;

/// A load of at least BackendLoopBytes.
bool isWideLoad(const llvm::Instruction &I);

/// A logical shift whose count is, or is cut from, a number that may not fit in
/// 32 bits.
bool hasWideShiftCount(const llvm::Instruction &I);

/// A `shl nsw` whose count may be one less than its width.
bool shiftsIntoSign(const llvm::Instruction &I);

/// The operands that are null, or another fixed address, and are chosen among
/// or compared with generic pointers to shared, local or constant memory.
llvm::SmallVector<llvm::Use *> findExposedNulls(llvm::Function &F);

} // namespace ptxforge

#endif

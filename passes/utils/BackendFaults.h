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

/// A shift whose count is, or is cut from, a number that may not fit in
/// 32 bits.
bool hasWideShiftCount(const llvm::Instruction &I);

/// A shift of 65 to 128 bits by a variable count.
bool isDoubleWordShift(const llvm::Instruction &I);

/// A `shl nsw` whose count may be one less than its width.
bool shiftsIntoSign(const llvm::Instruction &I);

/// A choice between two floats that the backend would take for their minimum or
/// maximum, though that may be the other zero.
bool mayChooseWrongZero(const llvm::Instruction &I);

/// Where InferAddressSpaces runs.
enum class Inference : uint8_t { InOptimizer, InBackend };

/// The operands that it would take to an address space that is not theirs: null
/// and other generic constants, where they meet a pointer to shared, local or
/// constant memory, or where a pointer made from them alone meets any other.
llvm::SmallVector<llvm::Use *> findExposedNulls(llvm::Function &F,
                                                Inference When);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_PASSES_UTILS_POINTERUSES_H
#define PTXFORGE_PASSES_UTILS_POINTERUSES_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Use;
class Value;
} // namespace llvm

namespace ptxforge {

/// What a pointer may pass through on its way to a use. Each includes those
/// before it.
enum class Through : uint8_t {
  Offsets,
  Casts,   ///< Between address spaces.
  Choices, ///< Phis and selects, which may also give another pointer.
};

/// The uses of \p Pointer and of the pointers made from it, other than the uses
/// that make those.
llvm::SmallVector<llvm::Use *> finalUses(llvm::Value &Pointer, Through Steps);

/// Whether \p U only reads the memory, or compares the pointer.
bool onlyReads(const llvm::Use &U);

} // namespace ptxforge

#endif

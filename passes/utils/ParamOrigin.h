#ifndef PTXFORGE_PASSES_UTILS_PARAMORIGIN_H
#define PTXFORGE_PASSES_UTILS_PARAMORIGIN_H

#include "llvm/ADT/MapVector.h"
#include <optional>

namespace llvm {
class Argument;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

/// A parameter, and an offset in its bytes.
using ParamOrigin = std::pair<llvm::Argument *, uint64_t>;

/// Where in a parameter the bytes of \p V come from, unchanged.
std::optional<ParamOrigin> findParamOrigin(llvm::Value &V);

/// Whether \p Array and \p Length are a slice among the parameters. Unlike a
/// raw pointer, its start is assumed not to be null, in a place that \p Counts.
/// `!nonnull` would not do: a load keeps that when it is hoisted.
bool isSlice(llvm::Value &Array, llvm::Value &Length,
             llvm::function_ref<bool(llvm::Instruction &)> Counts);

/// Whether \p Pointer, a stack slot or a `byval` parameter, is only indexed and
/// loaded from, apart from the users that \p Ignored accepts.
bool isOnlyLoaded(llvm::Value &Pointer,
                  llvm::function_ref<bool(llvm::Value &)> Ignored = nullptr);

/// The pointers that the host passes to \p Kernel, alone or inside slices and
/// structs. The code may unpack one pointer several times.
llvm::MapVector<ParamOrigin, llvm::SmallVector<llvm::Value *, 1>>
findHostPointers(llvm::Function &Kernel);

} // namespace ptxforge

#endif

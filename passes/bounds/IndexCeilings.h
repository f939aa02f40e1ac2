// The most that an index can be, in terms that all threads share. If `x` and
// `y` have been clamped or tested, `y * width + x` is below `height * width`.

#ifndef PTXFORGE_PASSES_BOUNDS_INDEXCEILINGS_H
#define PTXFORGE_PASSES_BOUNDS_INDEXCEILINGS_H

#include "passes/utils/Comparisons.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/SmallVector.h"

namespace llvm {
class IRBuilderBase;
} // namespace llvm

namespace ptxforge {

/// A sum of products, in postfix order. It has no wrapping step if its values,
/// and the operands of its products, are below 2^31.
class Ceiling {
public:
  /// One for \p Index where \p Facts hold, of values that are \p AtHand.
  static std::optional<Ceiling>
  of(llvm::Value *Index, llvm::ArrayRef<Comparison> Facts,
     llvm::function_ref<bool(llvm::Value *)> AtHand);

  /// Whether it is sure to be less than \p Length.
  llvm::Value *emitIsBelow(llvm::Value *Length, llvm::IRBuilderBase &B) const;

  /// The values that it is made of.
  llvm::SmallVector<llvm::Value *> values() const;

  bool operator==(const Ceiling &) const = default;

  struct Step {
    enum : uint8_t { Same, OneLess, Sum, Product } Kind;
    llvm::Value *Of = nullptr;
    bool operator==(const Step &) const = default;
  };

private:
  llvm::SmallVector<Step, 6> Steps;
};

} // namespace ptxforge

#endif

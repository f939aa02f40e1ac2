// Finding the parts of `Iterator::reduce`, in code that rustc has not
// optimized:
//
//     let first = self.next()?;
//     Some(self.fold(first, f))

#ifndef PTXFORGE_PASSES_LOOPS_COREREDUCE_H
#define PTXFORGE_PASSES_LOOPS_COREREDUCE_H

#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/ADT/SmallVector.h"
#include <optional>

namespace llvm {
class CallBase;
class CallInst;
class Function;
} // namespace llvm

namespace ptxforge {

struct CoreReduce {
  llvm::CallInst *Next, *Fold;
  /// Of the iterator and of `f`, if there is no item.
  llvm::SmallVector<llvm::CallBase *> Drops;
  /// The code of `f`.
  llvm::Function *Combine;
  /// The functions by way of which `fold` calls that, itself among them.
  llvm::SmallPtrSet<llvm::Function *, 16> Between;
};

/// The parts of \p F, if it is core's `reduce`, `next` has a loop of its own,
/// as a filter's has, and all that the iterator does is core's code but for its
/// closures and a `next`. Then `fold` is known to yield what `next` would, and
/// only to hand the accumulator on.
std::optional<CoreReduce> findCoreReduce(llvm::Function &F);

} // namespace ptxforge

#endif

// Which bytes of a local variable each access may touch.

#ifndef PTXFORGE_PASSES_MEMORY_LOCALACCESSES_H
#define PTXFORGE_PASSES_MEMORY_LOCALACCESSES_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class AllocaInst;
class Function;
class Use;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

/// A load, a store, or one side of a copy or a fill.
struct LocalAccess {
  llvm::Use *Pointer;
  uint64_t Begin, End;
  /// It touches just those bytes. Otherwise it touches some of them.
  bool IsFixed;
};

struct IndexedLocal {
  llvm::AllocaInst *Slot;
  llvm::SmallVector<LocalAccess> Accesses;
};

/// The locals of \p F that stay in memory only because an index or a length is
/// not constant.
llvm::SmallVector<IndexedLocal, 0>
findIndexedLocals(llvm::Function &F,
                  llvm::AnalysisManager<llvm::Function> &FAM);

} // namespace ptxforge

#endif

// The records that a loop goes back to in each iteration, such as what a
// thread has a `&mut` to.

#ifndef PTXFORGE_PASSES_UTILS_FIXEDRECORDS_H
#define PTXFORGE_PASSES_UTILS_FIXEDRECORDS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class AAResults;
class DominatorTree;
class Instruction;
class Loop;
class Value;
} // namespace llvm

namespace ptxforge {

/// A plain load or store, of one of `Count` places in a row.
struct RecordAccess {
  llvm::Instruction *I;
  int64_t Offset, Bytes, Stride = 0, Count = 1;
  llvm::Value *Index = nullptr;

  int64_t end() const { return Offset + (Count - 1) * Stride + Bytes; }
};

/// The accesses of a loop that are near one pointer, which it does not change.
struct FixedRecord {
  llvm::Value *Base;
  llvm::SmallVector<RecordAccess> Accesses;
  int64_t Begin = INT64_MAX, End = INT64_MIN;

  bool isWritten() const;
  bool isIndexed() const;
};

/// Locals are left out.
llvm::SmallVector<FixedRecord, 0>
findFixedRecords(const llvm::Loop &L, const llvm::DominatorTree &DT);

/// The accesses near \p Base that come before \p L, or in its first iteration
/// however that ends.
llvm::SmallVector<RecordAccess> findSureAccesses(llvm::Value &Base,
                                                 const llvm::Loop &L,
                                                 const llvm::DominatorTree &DT);

/// Whether threads might use \p I to take turns at a record, even if they have
/// left out the fences. They cannot use a count that nobody looks at.
bool mayTakeTurns(const llvm::Instruction &I);

/// What else in \p L may touch what \p R stores, or store what it loads.
llvm::SmallVector<llvm::Instruction *>
findConflicts(const FixedRecord &R, const llvm::Loop &L, llvm::AAResults &AA);

/// Whether all of \p R is known to be there before \p L.
bool canLoadBefore(const FixedRecord &R, const llvm::Loop &L,
                   const llvm::DominatorTree &DT);

/// Whether a copy of \p R would pay, if nothing else touched it.
bool isWorthKeeping(const FixedRecord &R, const llvm::Loop &L,
                    const llvm::DominatorTree &DT);

} // namespace ptxforge

#endif

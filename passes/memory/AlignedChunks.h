// The fields of a record that one aligned instruction can load or store.

#ifndef PTXFORGE_PASSES_MEMORY_ALIGNEDCHUNKS_H
#define PTXFORGE_PASSES_MEMORY_ALIGNEDCHUNKS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class DominatorTree;
class Function;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

/// A plain load or store of a number.
struct FieldAccess {
  llvm::Instruction *I;
  int64_t Offset;
  unsigned Bytes;
};

/// The accesses at constant distances from one pointer, in an order in which
/// each comes after those that dominate it.
struct Record {
  llvm::Value *Base;
  llvm::SmallVector<FieldAccess> Accesses;
};

struct Chunk {
  int64_t Begin;
  unsigned Bytes;

  bool holds(const FieldAccess &A) const {
    return Begin <= A.Offset && A.Offset + A.Bytes <= Begin + Bytes;
  }
};

/// The records, other than locals, that are aligned to more than a field.
llvm::SmallVector<Record, 0> findRecords(llvm::Function &F);

/// The widest chunk around \p A that is known to be aligned if \p A runs.
Chunk chunkAround(const FieldAccess &A, const Record &R,
                  const llvm::DominatorTree &DT);

} // namespace ptxforge

#endif

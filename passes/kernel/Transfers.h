// Accesses that lie side by side, and what a greater alignment would save them.

#ifndef PTXFORGE_PASSES_KERNEL_TRANSFERS_H
#define PTXFORGE_PASSES_KERNEL_TRANSFERS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/Support/Alignment.h"

namespace llvm {
class BasicBlock;
class SCEV;
class ScalarEvolution;
class Use;
class Value;
} // namespace llvm

namespace ptxforge {

inline constexpr llvm::Align WidestAccess = llvm::Align::Constant<16>();

/// A load, a store, or one side of a copy or a fill.
struct Transfer {
  llvm::Use *Pointer;
  uint64_t Bytes;
  llvm::Align Known;
  int64_t Offset = 0; ///< From the pointer that its neighbours share.
};

/// What is read, or written, at fixed distances from one pointer, at one go.
struct Neighbours {
  llvm::BasicBlock *Block;
  llvm::Value *Record;
  llvm::SmallVector<Transfer, 4> All;

  /// The record is hoped to be \p Skew bytes beyond a multiple of \p Hoped.
  llvm::Align Hoped;
  int64_t Skew = 0;

  /// Takes the constant part of the record's address for the skew, and returns
  /// the rest.
  const llvm::SCEV *findSkew(llvm::ScalarEvolution &SE);
  /// How many instructions the hope saves. None, unless that is a third.
  uint64_t saved() const;
  /// Tells the accesses that it is so.
  void relyOnHope() const;
};

/// Each block must come after those that dominate it.
llvm::SmallVector<Neighbours, 0>
findNeighbours(llvm::ArrayRef<llvm::BasicBlock *> Blocks);

/// Whether some alignment could save anything. This takes no analysis.
bool lieClose(const Neighbours &N);

} // namespace ptxforge

#endif

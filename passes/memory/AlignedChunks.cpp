#include "passes/memory/AlignedChunks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

static unsigned widthOf(const FieldAccess &A) {
  constexpr uint64_t Widest = 16;
  return std::min(getLoadStoreAlignment(A.I).value(), Widest);
}

SmallVector<Record, 0> findRecords(Function &F) {
  // Each access is compared with the others of its record.
  constexpr size_t MaxAccesses = 128;
  const DataLayout &DL = F.getDataLayout();
  MapVector<Value *, SmallVector<FieldAccess>> ByBase;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    for (Instruction &I : *BB) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      if (!Pointer || I.isAtomic() || I.isVolatile())
        continue;
      Type *T = getLoadStoreType(&I);
      int64_t Offset = 0;
      Value *Base = GetPointerBaseWithConstantOffset(Pointer, Offset, DL);
      if ((T->isIntegerTy() || T->isFloatingPointTy()) &&
          DL.getTypeSizeInBits(T) == DL.getTypeAllocSizeInBits(T) &&
          Base->getType() == Pointer->getType() && isInt<32>(Offset))
        ByBase[Base].push_back({&I, Offset, T->getScalarSizeInBits() / 8});
    }
  }
  SmallVector<Record, 0> Found;
  for (auto &[Base, Accesses] : ByBase)
    if (Accesses.size() <= MaxAccesses &&
        any_of(Accesses, [](auto &A) { return widthOf(A) > A.Bytes; }) &&
        !isa<AllocaInst>(getUnderlyingObject(Base)))
      Found.push_back({Base, std::move(Accesses)});
  return Found;
}

Chunk chunkAround(const FieldAccess &A, const Record &R,
                  const DominatorTree &DT) {
  Chunk Widest{A.Offset, A.Bytes};
  for (const FieldAccess &Witness : R.Accesses) {
    unsigned Bytes = widthOf(Witness);
    Chunk Around{A.Offset - ((A.Offset - Witness.Offset) & (Bytes - 1)), Bytes};
    if (Bytes > Widest.Bytes && Around.holds(A) &&
        (Witness.I == A.I || DT.dominates(Witness.I, A.I)))
      Widest = Around;
  }
  return Widest;
}

} // namespace ptxforge

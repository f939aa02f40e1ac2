#include "passes/memory/AlignedChunks.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t Widest = 16;

static unsigned widthOf(const FieldAccess &A) {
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

/// Whether one of \p Witnesses runs after \p From, with the same \p Base,
/// unless the thread hangs.
static bool leadsToOne(Instruction &From, const Value *Base,
                       const SmallPtrSetImpl<Instruction *> &Witnesses) {
  unsigned Budget = 200;
  SmallSetVector<Instruction *, 8> Starts;
  Starts.insert(&From);
  for (size_t Next = 0; Next < Starts.size(); ++Next) {
    for (Instruction *I = Starts[Next]; !Witnesses.contains(I);
         I = I->getNextNode()) {
      if (Budget-- == 0 || I == Base ||
          !isGuaranteedToTransferExecutionToSuccessor(I))
        return false;
      if (!I->isTerminator())
        continue;
      for (BasicBlock *BB : successors(I))
        Starts.insert(&BB->front());
      break;
    }
  }
  return true;
}

Chunk chunkAround(const FieldAccess &A, const Record &R,
                  const DominatorTree &DT) {
  for (unsigned Bytes = Widest; Bytes > A.Bytes; Bytes /= 2) {
    SmallPtrSet<Instruction *, 4> Others;
    std::optional<Chunk> Likely;
    for (const FieldAccess &Witness : R.Accesses) {
      Chunk Around{A.Offset - ((A.Offset - Witness.Offset) & (Bytes - 1)),
                   Bytes};
      if (widthOf(Witness) < Bytes || !Around.holds(A))
        continue;
      if (Witness.I == A.I || DT.dominates(Witness.I, A.I))
        return Around;
      if (Likely.value_or(Around).Begin == Around.Begin) {
        Likely = Around;
        Others.insert(Witness.I);
      }
    }
    if (Likely && leadsToOne(*A.I, R.Base, Others))
      return *Likely;
  }
  return {A.Offset, A.Bytes};
}

} // namespace ptxforge

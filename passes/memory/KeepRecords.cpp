// A loop that updates a record through `&mut` loads and stores its fields in
// each iteration, and a warp's records lie far apart. LLVM keeps a field in a
// register only if every iteration stores it.
//
// Here the loop works on a local copy. A mask notes the bytes that it stores,
// and only those are written back, at every exit, since another thread may own
// the rest. SROA then takes the copy apart.
//
// The copy is filled before the loop if the record is known to be there.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/FixedRecords.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include <map>
#include <numeric>

using namespace llvm;

namespace ptxforge {
namespace {

/// A stretch of a record that each access takes whole, or not at all.
struct Field {
  int64_t Offset;
  Type *T = nullptr;
  /// The least alignment of its loads and of its stores, if it has any.
  MaybeAlign Loaded = {}, Stored = {};
};

struct WayOut {
  BasicBlock *Block;
  /// The bits of the mask that are sure to be set there.
  uint64_t Stored;
  bool Halts;
};

struct KeptRecord {
  FixedRecord R;
  Instruction *BeforeLoop;
  SmallVector<RecordAccess> Sure;
  /// It may not be there, so a field is read from memory until it is stored.
  bool IsLazy;
  /// How many bytes share a bit of the mask.
  int64_t Grain = 0;
  SmallVector<Field> Fields = {};
  SmallVector<WayOut> Exits = {};
  /// What an index reaches has a slot of its own, which may stay in memory.
  int64_t RowBegin = INT64_MAX, RowEnd = INT64_MIN;
  AllocaInst *Copy = nullptr, *Row = nullptr, *Mask = nullptr;

  uint64_t bitsOf(int64_t Offset, int64_t Bytes) const {
    return maskTrailingOnes<uint64_t>(Bytes / Grain)
           << (Offset - R.Begin) / Grain;
  }
  uint64_t bitOf(const Field &F) const { return bitsOf(F.Offset, Grain); }
  Constant *asMask(uint64_t Bits) const {
    return ConstantInt::get(Mask->getAllocatedType(), Bits);
  }
  bool isInRow(int64_t Offset) const {
    return RowBegin <= Offset && Offset < RowEnd;
  }
  int64_t offsetInSlot(int64_t Offset) const {
    return Offset - (isInRow(Offset) ? RowBegin : R.Begin);
  }
  Value *copyAt(int64_t Offset, IRBuilder<> &B) const {
    return B.CreateInBoundsPtrAdd(isInRow(Offset) ? Row : Copy,
                                  B.getInt64(offsetInSlot(Offset)));
  }
  Align copyAlignmentAt(int64_t Offset) const {
    return commonAlignment(Copy->getAlign(), offsetInSlot(Offset));
  }
};

} // namespace

static bool findFields(KeptRecord &K) {
  const DataLayout &DL = K.BeforeLoop->getDataLayout();
  std::map<int64_t, Field> Starts;
  for (const RecordAccess &A : K.R.Accesses) {
    Type *T = getLoadStoreType(A.I);
    if (T->isAggregateType() || !DL.typeSizeEqualsStoreSize(T))
      return false;
    for (int64_t At = A.Offset; At < A.end(); At += std::max(A.Stride, A.Bytes))
      for (int64_t Edge : {At, At + A.Bytes}) {
        Starts.try_emplace(Edge, Field{Edge});
        K.Grain = std::gcd(K.Grain, Edge - K.R.Begin);
      }
  }
  for (const RecordAccess &A : K.R.Accesses) {
    Type *T = getLoadStoreType(A.I);
    Align Known = commonAlignment(getLoadStoreAlignment(A.I), A.Stride);
    for (int64_t At = A.Offset; At < A.end(); At += std::max(A.Stride, A.Bytes))
      for (auto It = Starts.find(At); It->first < At + A.Bytes; ++It) {
        Field &F = It->second;
        int64_t Bytes = std::next(It)->first - F.Offset;
        if ((Bytes < A.Bytes && T->isPtrOrPtrVectorTy()) ||
            (K.IsLazy && isa<LoadInst>(A.I) &&
             (Bytes < A.Bytes || T->isVectorTy())))
          return false;
        if (!F.T || T->isPointerTy())
          F.T = Bytes == A.Bytes && !T->isVectorTy()
                    ? T
                    : IntegerType::get(T->getContext(), 8 * Bytes);
        MaybeAlign &Least = isa<LoadInst>(A.I) ? F.Loaded : F.Stored;
        Least = std::min(Least.value_or(Known),
                         commonAlignment(Known, F.Offset - At));
      }
  }
  for (const Field &F : make_second_range(Starts))
    if (F.T)
      K.Fields.push_back(F);
  return (K.R.End - K.R.Begin) / K.Grain <= 64;
}

static bool findRow(KeptRecord &K) {
  for (const RecordAccess &A : K.R.Accesses)
    if (A.Index) {
      K.RowBegin = std::min(K.RowBegin, A.Offset);
      K.RowEnd = std::max(K.RowEnd, A.end());
    }
  return all_of(K.R.Accesses, [&](const RecordAccess &A) {
    return A.end() <= K.RowBegin || A.Offset >= K.RowEnd ||
           (A.Offset >= K.RowBegin && A.end() <= K.RowEnd);
  });
}

static bool findExits(KeptRecord &K, const Loop &L, const DominatorTree &DT) {
  // Each exit has a store for each field.
  constexpr size_t MaxStores = 512;
  SmallVector<BasicBlock *> Blocks;
  L.getUniqueExitBlocks(Blocks);
  for (BasicBlock *Exit : Blocks) {
    if (isa<UnreachableInst>(Exit->getFirstNonPHIIt()))
      continue;
    uint64_t Stored = 0;
    for (const RecordAccess &A : K.R.Accesses)
      if (isa<StoreInst>(A.I) && !A.Stride && DT.dominates(A.I, Exit))
        Stored |= K.bitsOf(A.Offset, A.Bytes);
    K.Exits.push_back({Exit, Stored, isDeadEnd(*Exit)});
  }
  return K.Exits.size() * K.Fields.size() <= MaxStores;
}

/// What the accesses that are sure to be made say of the address of \p F.
static Align sureAlignment(const KeptRecord &K, const Field &F) {
  Align Best = commonAlignment(
      K.R.Base->getPointerAlignment(K.BeforeLoop->getDataLayout()), F.Offset);
  for (const RecordAccess &A : K.Sure)
    Best = std::max(
        Best, commonAlignment(getLoadStoreAlignment(A.I), F.Offset - A.Offset));
  return Best;
}

static void loadFields(const KeptRecord &K) {
  IRBuilder<> B(K.BeforeLoop);
  B.CreateStore(K.asMask(0), K.Mask);
  for (const Field &F : K.Fields) {
    if (!F.Loaded || K.IsLazy)
      continue;
    Align Sure = sureAlignment(K, F),
          Needed = std::min(*F.Loaded,
                            K.BeforeLoop->getDataLayout().getABITypeAlign(F.T));
    Value *From = K.R.Base;
    int64_t Offset = F.Offset;
    // If this changes the address, the loop never loads the field.
    if (Sure < Needed) {
      int64_t Low = int64_t(Needed.value()) - 1;
      From = B.CreateIntrinsic(
          From->getType(), Intrinsic::ptrmask,
          {B.CreatePtrAdd(From, B.getInt64(Offset & Low)), B.getInt64(~Low)});
      Offset &= ~Low;
    }
    Value *Old = B.CreateAlignedLoad(
        F.T, B.CreatePtrAdd(From, B.getInt64(Offset)), std::max(Sure, Needed));
    B.CreateAlignedStore(Old, K.copyAt(F.Offset, B),
                         K.copyAlignmentAt(F.Offset));
  }
}

/// Has \p A give \p Copied if its field has been stored, and read memory if
/// not.
static void readLazily(const KeptRecord &K, const RecordAccess &A,
                       Value *Copied, IRBuilder<> &B) {
  auto &Load = *cast<LoadInst>(A.I);
  if (none_of(K.Fields,
              [&](const Field &F) { return F.Offset == A.Offset && F.Stored; }))
    return;
  Value *Mask = B.CreateLoad(K.Mask->getAllocatedType(), K.Mask);
  Value *IsOld = B.CreateIsNull(B.CreateAnd(Mask, K.bitsOf(A.Offset, K.Grain)));
  Value *Wanted = B.CreateVectorSplat(1, IsOld);
  Value *Read = B.CreateMaskedLoad(FixedVectorType::get(Load.getType(), 1),
                                   Load.getPointerOperand(), Load.getAlign(),
                                   Wanted, B.CreateVectorSplat(1, Copied));
  replaceAndErase(Load, B.CreateExtractElement(Read, uint64_t(0)));
}

static void redirect(const KeptRecord &K, const RecordAccess &A) {
  IRBuilder<> B(A.I);
  Type *MaskType = K.Mask->getAllocatedType();
  Value *Pointer = K.copyAt(A.Offset, B),
        *Bits = K.asMask(K.bitsOf(A.Offset, A.Bytes));
  if (A.Index) {
    Pointer = B.CreateGEP(ArrayType::get(B.getInt8Ty(), A.Stride), Pointer,
                          A.Index, "", GEPNoWrapFlags::all());
    Bits = B.CreateShl(Bits, B.CreateMul(B.CreateTrunc(A.Index, MaskType),
                                         K.asMask(A.Stride / K.Grain)));
  }
  Align Known = commonAlignment(K.copyAlignmentAt(A.Offset), A.Stride);
  if (auto *Store = dyn_cast<StoreInst>(A.I)) {
    B.CreateAlignedStore(Store->getValueOperand(), Pointer, Known);
    B.CreateStore(B.CreateOr(B.CreateLoad(MaskType, K.Mask), Bits), K.Mask);
    Store->eraseFromParent();
  } else if (K.IsLazy) {
    readLazily(K, A, B.CreateAlignedLoad(A.I->getType(), Pointer, Known), B);
  } else {
    // In place, since it may be the index of another access.
    auto &Load = *cast<LoadInst>(A.I);
    Load.setOperand(0, Pointer);
    Load.setAlignment(Known);
    Load.dropUnknownNonDebugMetadata({LLVMContext::MD_range});
  }
}

/// Stores the fields whose bits are in \p Sure, and any other if \p Mask has
/// it.
static void storeFields(const KeptRecord &K, uint64_t Sure, Value *Mask,
                        IRBuilder<> &B) {
  for (const Field &F : K.Fields) {
    if (!F.Stored)
      continue;
    Value *New = B.CreateAlignedLoad(F.T, K.copyAt(F.Offset, B),
                                     K.copyAlignmentAt(F.Offset));
    Value *To = B.CreatePtrAdd(K.R.Base, B.getInt64(F.Offset));
    Align Known = std::max(*F.Stored, sureAlignment(K, F));
    if (Sure & K.bitOf(F)) {
      B.CreateAlignedStore(New, To, Known);
      continue;
    }
    // With a branch here, a check's failing side would no longer look like one.
    Value *IsSet = B.CreateIsNotNull(B.CreateAnd(Mask, K.bitOf(F)));
    B.CreateMaskedStore(B.CreateVectorSplat(1, New), To, Known,
                        B.CreateVectorSplat(1, IsSet));
  }
}

static void writeBack(const KeptRecord &K, const WayOut &Exit) {
  IRBuilder<> B(&*Exit.Block->getFirstInsertionPt());
  Value *Mask = B.CreateLoad(K.Mask->getAllocatedType(), K.Mask);
  uint64_t Doubtful = 0;
  for (const Field &F : K.Fields)
    Doubtful |= F.Stored ? K.bitOf(F) & ~Exit.Stored : 0;
  // Most loops store all fields sooner or later, and those can be joined.
  if (!Exit.Halts && popcount(Doubtful) > 1) {
    Instruction *IfAll = nullptr, *IfSome = nullptr;
    SplitBlockAndInsertIfThenElse(
        B.CreateICmpEQ(B.CreateAnd(Mask, Doubtful), K.asMask(Doubtful)),
        B.GetInsertPoint(), &IfAll, &IfSome);
    B.SetInsertPoint(IfAll);
    storeFields(K, Exit.Stored | Doubtful, Mask, B);
    B.SetInsertPoint(IfSome);
  }
  storeFields(K, Exit.Stored, Mask, B);
}

static void keep(KeptRecord &K) {
  IRBuilder<> B(&K.BeforeLoop->getFunction()->front().front());
  int64_t Bytes = K.R.End - K.R.Begin;
  auto AddSlot = [&](int64_t Size) {
    AllocaInst *Slot =
        B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size), nullptr, "kept");
    Slot->setAlignment(Align(16));
    return Slot;
  };
  K.Copy = AddSlot(Bytes);
  if (K.R.isIndexed())
    K.Row = AddSlot(K.RowEnd - K.RowBegin);
  K.Mask = B.CreateAlloca(B.getIntNTy(Bytes / K.Grain > 32 ? 64 : 32), nullptr,
                          "stored");
  loadFields(K);
  for (const WayOut &Exit : K.Exits)
    writeBack(K, Exit);
}

bool keepRecords(Function &F, FunctionAnalysisManager &FAM) {
  // What a loop may keep, in bytes, and how large it may be.
  constexpr int64_t MaxKept = 256;
  constexpr size_t MaxSize = 8000;
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  SmallVector<KeptRecord, 0> All;
  SmallPtrSet<Instruction *, 32> Taken;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (isFallback(L) || countInstructions(*L) > MaxSize ||
        !L->isLoopSimplifyForm())
      continue;
    int64_t Room = MaxKept;
    for (FixedRecord &R : findFixedRecords(*L, DT)) {
      if (R.End - R.Begin > Room ||
          any_of(R.Accesses, [&](auto &A) { return Taken.contains(A.I); }) ||
          !isWorthKeeping(R, *L, DT) ||
          !findConflicts(R, *L, FAM.getResult<AAManager>(F)).empty())
        continue;
      KeptRecord K{R, L->getLoopPreheader()->getTerminator(),
                   findSureAccesses(*R.Base, *L, DT),
                   !canLoadBefore(R, *L, DT)};
      if (!findFields(K) || !findRow(K) ||
          (R.isWritten() && !findExits(K, *L, DT)))
        continue;
      Room -= R.End - R.Begin;
      Taken.insert_range(map_range(R.Accesses, std::mem_fn(&RecordAccess::I)));
      All.push_back(std::move(K));
    }
  }
  // Until all are written back, the accesses tell of their alignment.
  for_each(All, keep);
  // A lazy read replaces its load, which may be the index into another record.
  for (bool Lazy : {false, true})
    for (const KeptRecord &K : All)
      for (const RecordAccess &A : K.R.Accesses)
        if (K.IsLazy == Lazy)
          redirect(K, A);
  return !All.empty();
}

} // namespace ptxforge

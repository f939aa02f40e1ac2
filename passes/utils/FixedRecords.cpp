#include "passes/utils/FixedRecords.h"
#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ptxforge {

static constexpr int64_t MaxBytes = 256;

bool FixedRecord::isWritten() const {
  return any_of(Accesses, [](auto &A) { return isa<StoreInst>(A.I); });
}

bool FixedRecord::isIndexed() const {
  return any_of(Accesses, [](auto &A) { return A.Stride != 0; });
}

static int64_t bytesOf(Instruction &Access) {
  return int64_t(
      Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access)));
}

/// The size of the array's element that \p Pointer is to, or 0.
static int64_t elementSizeAt(const Value *Pointer) {
  const auto *Element = dyn_cast<GetElementPtrInst>(Pointer);
  return Element && Element->isInBounds() && Element->getNumIndices() == 1
             ? int64_t(Element->getDataLayout().getTypeAllocSize(
                   Element->getSourceElementType()))
             : 0;
}

/// How many values \p Index may have where \p At runs.
static uint64_t countOf(Value *Index, Instruction &At,
                        const DominatorTree &DT) {
  SmallVector<Comparison> Facts = factsAt(*At.getParent(), DT);
  if (const Comparison *Bound = findBound(Index, Facts, IsaPred<ConstantInt>))
    return cast<ConstantInt>(Bound->Right)->getLimitedValue();
  return computeKnownBits(Index, At.getDataLayout())
             .getMaxValue()
             .getLimitedValue(MaxBytes) +
         1;
}

/// Describes \p A, and returns its record, if that is fixed.
static Value *findBase(RecordAccess &A, const Loop &L,
                       const DominatorTree &DT) {
  const DataLayout &DL = A.I->getDataLayout();
  Value *Base = getLoadStorePointerOperand(A.I);
  unsigned Bits = DL.getIndexTypeSizeInBits(Base->getType());
  while (auto *Step = dyn_cast<GEPOperator>(Base)) {
    SmallMapVector<Value *, APInt, 4> Indices;
    APInt Offset(Bits, 0);
    if (!Step->collectOffset(DL, Bits, Indices, Offset) ||
        !Offset.isSignedIntN(16) ||
        (!Indices.empty() && L.isLoopInvariant(Step)))
      break;
    for (auto &[Index, Stride] : Indices) {
      uint64_t Count = countOf(Index, *A.I, DT);
      if (A.Stride || !Count || Count > MaxBytes || Stride.ugt(MaxBytes) ||
          Stride.ult(A.Bytes) || !Index->getType()->isIntegerTy(Bits))
        return nullptr;
      A = {A.I,  A.Offset, A.Bytes, Stride.getSExtValue(), int64_t(Count),
           Index};
    }
    A.Offset += Offset.getSExtValue();
    Base = Step->getPointerOperand();
  }
  // An index is followed only within a small element.
  if (A.Stride && (A.Offset < 0 || A.end() > elementSizeAt(Base) ||
                   elementSizeAt(Base) > MaxBytes / 2))
    return nullptr;
  return L.isLoopInvariant(Base) ? Base : nullptr;
}

SmallVector<FixedRecord, 0> findFixedRecords(const Loop &L,
                                             const DominatorTree &DT) {
  SmallVector<FixedRecord, 0> Records;
  DenseMap<Value *, size_t> Numbers;
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      if (!isa<LoadInst, StoreInst>(I) || I.isAtomic() || I.isVolatile())
        continue;
      RecordAccess A{&I, 0, bytesOf(I)};
      Value *Base = findBase(A, L, DT);
      if (!Base || !A.Bytes || isa<AllocaInst>(getUnderlyingObject(Base)))
        continue;
      auto [Number, IsNew] = Numbers.try_emplace(Base, Records.size());
      FixedRecord &R = IsNew ? Records.emplace_back(FixedRecord{Base, {}})
                             : Records[Number->second];
      R.Accesses.push_back(A);
      R.Begin = std::min(R.Begin, A.Offset);
      R.End = std::max(R.End, A.end());
    }
  }
  return Records;
}

bool mayTakeTurns(const Instruction &I) {
  // `__restrict__` is often written of what a barrier hands over, and CUDA C++
  // often takes a vote or a shuffle for a barrier.
  if (isConvergent(I) && I.mayWriteToMemory())
    return !cast<CallBase>(I).onlyAccessesInaccessibleMemory() ||
           !I.getFunction()->hasFnAttribute(RustAttribute);
  const auto *Update = dyn_cast<AtomicRMWInst>(&I);
  return isSynchronizing(I) &&
         (!Update || Update->isVolatile() || !Update->use_empty() ||
          Update->getOrdering() != AtomicOrdering::Monotonic);
}

/// Whether the thread may end at \p I, and so leave no store behind. LLVM does
/// not know that a shuffle or inline PTX without effects returns.
static bool mayStop(const Instruction &I) {
  if (isGuaranteedToTransferExecutionToSuccessor(&I))
    return false;
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || Call->doesNotReturn())
    return true;
  const auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand());
  return Asm ? Asm->hasSideEffects() : !Call->getIntrinsicID();
}

SmallVector<Instruction *> findConflicts(const FixedRecord &R, const Loop &L,
                                         AAResults &AA) {
  SmallPtrSet<Instruction *, 16> Own(
      llvm::from_range, map_range(R.Accesses, std::mem_fn(&RecordAccess::I)));
  BatchAAResults Aliasing(AA);
  Aliasing.enableCrossIterationMode();
  auto ReadsConstant = [&](Instruction &I) {
    auto *Load = dyn_cast<LoadInst>(&I);
    return Load && Load->isSimple() &&
           (Load->hasMetadata(LLVMContext::MD_invariant_load) ||
            !isModSet(Aliasing.getModRefInfoMask(MemoryLocation::get(Load))));
  };
  SmallVector<Instruction *> Found;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (mayStop(I) || mayTakeTurns(I) ||
          (I.mayReadOrWriteMemory() && !Own.contains(&I) && !ReadsConstant(I) &&
           any_of(R.Accesses, [&](const RecordAccess &A) {
             if (isa<LoadInst>(A.I) && !I.mayWriteToMemory())
               return false;
             ModRefInfo Does =
                 Aliasing.getModRefInfo(&I, MemoryLocation::get(A.I));
             return isa<LoadInst>(A.I) ? isModSet(Does) : isModOrRefSet(Does);
           })))
        Found.push_back(&I);
  return Found;
}

static bool isInItsSlice(GetElementPtrInst &Element, BasicBlock &At,
                         const DominatorTree &DT) {
  Value *Index = Element.getOperand(1);
  SmallVector<Comparison> Facts = factsAt(At, DT);
  if (auto *Counter = dyn_cast<PHINode>(Index))
    addFactsOf(*Counter, DT, Facts);
  return findBound(Index, Facts, [&](Value *Length) {
    return isSlice(*Element.getPointerOperand(), *Length,
                   [&](Instruction &Assumption) {
                     return DT.dominates(&Assumption, At.getTerminator());
                   });
  });
}

SmallVector<RecordAccess> findSureAccesses(Value &Base, const Loop &L,
                                           const DominatorTree &DT) {
  SmallVector<RecordAccess> Found;
  if (isa<Constant>(Base))
    return Found;
  SmallVector<BasicBlock *> Ends;
  L.getExitingBlocks(Ends);
  L.getLoopLatches(Ends);
  SmallVector<std::pair<Value *, int64_t>> Pointers = {{&Base, 0}};
  constexpr unsigned MaxUsers = 512;
  for (unsigned Seen = 0; !Pointers.empty();) {
    auto [Pointer, Offset] = Pointers.pop_back_val();
    for (User *U : Pointer->users()) {
      if (++Seen > MaxUsers)
        return Found;
      auto &I = *cast<Instruction>(U);
      const DataLayout &DL = I.getDataLayout();
      APInt Step(DL.getIndexTypeSizeInBits(Base.getType()), 0);
      if (isa<GetElementPtrInst>(I) &&
          cast<GetElementPtrInst>(I).accumulateConstantOffset(DL, Step) &&
          Step.isSignedIntN(16))
        Pointers.emplace_back(&I, Offset + Step.getSExtValue());
      else if (getLoadStorePointerOperand(&I) == Pointer &&
               all_of(Ends, [&](BasicBlock *End) {
                 return DT.dominates(I.getParent(), End);
               }))
        Found.push_back({&I, Offset, bytesOf(I)});
    }
  }
  return Found;
}

bool canLoadBefore(const FixedRecord &R, const Loop &L,
                   const DominatorTree &DT) {
  BasicBlock *At = L.getLoopPreheader();
  int64_t Size = elementSizeAt(R.Base);
  // Only Rust has no references to part of an element.
  return At->getParent()->hasFnAttribute(RustAttribute) && R.Begin >= 0 &&
         R.End <= Size &&
         (any_of(findSureAccesses(*R.Base, L, DT),
                 [&](auto &A) { return A.Offset >= 0 && A.end() <= Size; }) ||
          isInItsSlice(*cast<GetElementPtrInst>(R.Base), *At, DT));
}

/// The instructions of an iteration, and how many are of \p R. An inner loop
/// is taken to make eight iterations.
static std::pair<uint64_t, uint64_t> weigh(const FixedRecord &R,
                                           const Loop &L) {
  constexpr uint64_t MoreIterations = 7;
  uint64_t All = countInstructions(L);
  uint64_t Own = count_if(
      R.Accesses, [&](const RecordAccess &A) { return L.contains(A.I); });
  for (const Loop *Inner : L) {
    auto [MoreOfAll, MoreOwn] = weigh(R, *Inner);
    All = SaturatingMultiplyAdd(MoreOfAll, MoreIterations, All);
    Own = SaturatingMultiplyAdd(MoreOwn, MoreIterations, Own);
  }
  return {All, Own};
}

bool isWorthKeeping(const FixedRecord &R, const Loop &L,
                    const DominatorTree &DT) {
  // Among more instructions for each access, the registers cost more than it.
  constexpr uint64_t MostPerAccess = 300;
  // Each is compared with all others of the loop.
  constexpr size_t MaxAccesses = 400;
  // What is only read is not worth them unless it is small, or each iteration
  // needs it.
  constexpr int64_t Small = 16;
  auto IsSteady = [&](const RecordAccess &A) {
    return !A.Index && (R.End - R.Begin <= Small ||
                        DT.dominates(A.I->getParent(), L.getLoopLatch()));
  };
  if (R.End - R.Begin > MaxBytes || R.Accesses.size() > MaxAccesses ||
      (!R.isWritten() && !all_of(R.Accesses, IsSteady)))
    return false;
  auto [All, Own] = weigh(R, L);
  return All / MostPerAccess < Own &&
         ((R.isWritten() && !R.isIndexed()) || canLoadBefore(R, L, DT));
}

} // namespace ptxforge

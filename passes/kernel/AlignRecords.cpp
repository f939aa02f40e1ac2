// A record of four floats is aligned to four bytes, so it takes four accesses,
// each of which touches all the lines that one wide access would. But a buffer
// nearly always starts at a multiple of 16. A kernel that would gain by that
// tests its pointers first, and has a second body that relies on it. The test
// is the same for all threads, so they all meet the same copy of a barrier.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/Tail.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// A load, a store, or one side of a copy or a fill.
struct Transfer {
  Use *Pointer;
  uint64_t Bytes;
  Align Known;
  Align Hoped = Known; ///< If its buffer is aligned.
  int64_t Offset = 0;  ///< From the pointer that its neighbours share.
};

/// What is read, or written, through one pointer in one block.
using Neighbours = SmallVector<Transfer, 4>;
using NeighboursKey = std::tuple<BasicBlock *, Value *, unsigned>;

struct HostBuffer {
  MapVector<NeighboursKey, Neighbours> Accesses;
  Align Needed;
};

} // namespace

static constexpr uint64_t WidestAccess = 16;

static SmallVector<Transfer, 2> transfersOf(Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return {};
  if (isa<LoadInst, StoreInst>(I))
    return {{&I.getOperandUse(isa<StoreInst>(I)),
             I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)),
             getLoadStoreAlignment(&I)}};
  SmallVector<Transfer, 2> Sides;
  if (auto *Call = dyn_cast<MemIntrinsic>(&I))
    if (auto *Length = dyn_cast<ConstantInt>(Call->getLength()))
      for (unsigned Side : seq(isa<MemTransferInst>(I) ? 2U : 1U))
        Sides.push_back({&Call->getArgOperandUse(Side),
                         Length->getLimitedValue(UINT16_MAX),
                         Call->getParamAlign(Side).valueOrOne()});
  return Sides;
}

static void raiseAlignment(const Transfer &T) {
  User *U = T.Pointer->getUser();
  if (isa<LoadInst, StoreInst>(U))
    setLoadStoreAlignment(U, T.Hoped);
  else if (T.Pointer->getOperandNo() == 0)
    cast<MemIntrinsic>(U)->setDestAlignment(T.Hoped);
  else
    cast<MemTransferInst>(U)->setSourceAlignment(T.Hoped);
}

/// About how many instructions the backend makes of \p All.
static uint64_t piecesOf(const Neighbours &All, Align Transfer::*Alignment) {
  const Transfer &Widest = *max_element(
      All, [&](auto &A, auto &B) { return A.*Alignment < B.*Alignment; });
  auto Width = int64_t(std::min((Widest.*Alignment).value(), WidestAccess));
  SmallDenseSet<int64_t> Chunks;
  uint64_t Further = 0;
  for (const Transfer &T : All) {
    Chunks.insert(divideFloorSigned(T.Offset - Widest.Offset, Width));
    Further += (std::max<uint64_t>(T.Bytes, 1) - 1) / Width;
  }
  return Chunks.size() + Further;
}

/// A guess at how often \p BB runs.
static uint64_t weightOf(const BasicBlock &BB, const LoopInfo &Loops) {
  return isFallback(Loops.getLoopFor(&BB)) || isDeadEnd(BB)
             ? 0
             : 1UL << (3 * std::min(Loops.getLoopDepth(&BB), 4U));
}

/// Whether a copy, or two accesses of one block, could take fewer instructions.
/// Most kernels are thus spared scalar evolution.
static bool hasNeighbours(Function &F) {
  DenseMap<NeighboursKey, int64_t> LastOffsets;
  for (Instruction &I : instructions(F)) {
    for (Transfer T : transfersOf(I)) {
      Value *Record = GetPointerBaseWithConstantOffset(*T.Pointer, T.Offset,
                                                       F.getDataLayout());
      auto Last =
          LastOffsets
              .try_emplace({I.getParent(), Record, I.mayWriteToMemory()},
                           T.Offset)
              .first;
      uint64_t Distance =
          uint64_t(T.Offset) - std::exchange(Last->second, T.Offset);
      if (T.Bytes > T.Known.value() ||
          (Distance && std::min(Distance, -Distance) <= WidestAccess / 2))
        return true;
    }
  }
  return false;
}

static MapVector<Value *, HostBuffer> findBuffers(Function &F,
                                                  ScalarEvolution &SE) {
  SmallPtrSet<Value *, 8> FromHost;
  for (auto &[Origin, Copies] : findHostPointers(F))
    FromHost.insert_range(Copies);
  MapVector<Value *, HostBuffer> Buffers;
  for (Instruction &I : instructions(F)) {
    for (Transfer T : transfersOf(I)) {
      const SCEV *Address = SE.getSCEV(*T.Pointer);
      const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
      Value *Start = Base ? Base->getValue()->stripPointerCasts() : nullptr;
      if (!FromHost.contains(Start))
        continue;
      unsigned Zeros = SE.getMinTrailingZeros(SE.removePointerBase(Address));
      T.Hoped = std::max(T.Known,
                         Align(1UL << std::min(Zeros, Log2_64(WidestAccess))));
      Value *Record = GetPointerBaseWithConstantOffset(*T.Pointer, T.Offset,
                                                       F.getDataLayout());
      if (isInt<32>(T.Offset))
        Buffers[Start]
            .Accesses[{I.getParent(), Record, I.mayWriteToMemory()}]
            .push_back(T);
    }
  }
  return Buffers;
}

/// Runs a copy of the body, as it is now, unless all \p Buffers are aligned.
static void addPlainBody(Function &F,
                         const MapVector<Value *, HostBuffer> &Buffers) {
  BasicBlock &Entry = F.front();
  SmallVector<Instruction *> Slots;
  for (Instruction &I : Entry)
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  BasicBlock *Body = Entry.splitBasicBlock(Entry.begin(), "aligned");
  IRBuilder<> B(Entry.getTerminator());
  for (Instruction *Slot : Slots)
    Slot->moveBefore(B.GetInsertPoint());
  Tail Rest(from_range, make_pointer_range(drop_begin(F)));
  SmallMapVector<uint64_t, Value *, 4> BitsByMask;
  for (const auto &[Start, Buffer] : Buffers) {
    moveOutOfTail(Start, Rest, *Entry.getTerminator());
    // A pointer that is never used may be undefined.
    Value *Low = B.CreateFreeze(B.CreatePtrToInt(Start, B.getInt32Ty()));
    Value *&Bits = BitsByMask[Buffer.Needed.value() - 1];
    Bits = Bits ? B.CreateOr(Bits, Low) : Low;
  }
  Value *Stray = B.getInt32(0);
  for (auto [Mask, Bits] : BitsByMask)
    Stray = B.CreateOr(B.CreateAnd(Bits, Mask), Stray);

  Instruction *Old = Entry.getTerminator();
  B.CreateCondBr(B.CreateIsNull(Stray), Body, copyTail(Rest, ".plain"),
                 MDBuilder(B.getContext()).createLikelyBranchWeights());
  Old->eraseFromParent();
}

bool alignRecords(Function &F, FunctionAnalysisManager &FAM) {
  // An access whose threads lie apart takes as long as dozens of instructions.
  constexpr uint64_t MaxSize = 2000, CostOfAccess = 64;
  if (!isKernel(F) || F.hasOptSize() || F.getInstructionCount() > MaxSize ||
      !hasNeighbours(F) || !all_of(instructions(F), canBeCopied))
    return false;
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  auto Buffers = findBuffers(F, FAM.getResult<ScalarEvolutionAnalysis>(F));
  uint64_t Saved = 0, Work = 0;
  for (auto &[Start, Buffer] : Buffers) {
    for (auto &[Key, All] : Buffer.Accesses) {
      uint64_t Now = piecesOf(All, &Transfer::Known),
               Then = piecesOf(All, &Transfer::Hoped),
               Weight = weightOf(*std::get<BasicBlock *>(Key), Loops);
      if (2 * Then > Now || Weight == 0)
        continue;
      Saved += Weight * (Now - Then);
      for (const Transfer &T : All)
        Buffer.Needed = std::max(Buffer.Needed, T.Hoped);
    }
  }
  for (BasicBlock &BB : F)
    Work += weightOf(BB, Loops) * BB.size();
  if (Saved == 0 || Saved * CostOfAccess < Work)
    return false;

  Buffers.remove_if([](auto &Entry) { return Entry.second.Needed == 1; });
  addPlainBody(F, Buffers);
  for (auto &[Start, Buffer] : Buffers) {
    for (auto &[Key, All] : Buffer.Accesses) {
      for (Transfer &T : All) {
        T.Hoped = std::max(T.Known, std::min(T.Hoped, Buffer.Needed));
        raiseAlignment(T);
      }
    }
  }
  return true;
}

} // namespace ptxforge

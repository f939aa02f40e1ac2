// A record of four floats is aligned to four bytes, so it takes four accesses,
// each of which touches all the lines that one wide access would. But a buffer
// nearly always starts at a multiple of 16. A kernel that would gain by that
// tests its pointers first, and has a second body that relies on it. The test
// is the same for all threads, so they all meet the same copy of a barrier.

#include "passes/Passes.h"
#include "passes/kernel/Transfers.h"
#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/Tail.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct HostBuffer {
  SmallVector<Neighbours, 0> Accesses;
  Align Needed;
};

} // namespace

static MapVector<Value *, HostBuffer>
findBuffers(Function &F, MutableArrayRef<Neighbours> All, ScalarEvolution &SE) {
  SmallPtrSet<Value *, 8> FromHost;
  for (auto &[Origin, Copies] : findHostPointers(F))
    FromHost.insert_range(Copies);
  MapVector<Value *, HostBuffer> Buffers;
  for (Neighbours &N : All) {
    const SCEV *Address = N.findSkew(SE);
    const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
    Value *Start = Base ? Base->getValue()->stripPointerCasts() : nullptr;
    if (!FromHost.contains(Start))
      continue;
    unsigned Zeros = SE.getMinTrailingZeros(SE.removePointerBase(Address));
    N.Hoped = Align(1UL << std::min(Zeros, Log2(WidestAccess)));
    Buffers[Start].Accesses.push_back(N);
  }
  return Buffers;
}

static Value *emitAligned(const MapVector<Value *, HostBuffer> &Buffers,
                          IRBuilderBase &B, const Tail &Rest) {
  SmallMapVector<uint64_t, Value *, 4> BitsByMask;
  for (const auto &[Start, Buffer] : Buffers) {
    moveOutOfTail(Start, Rest, *B.GetInsertPoint());
    // A pointer that is never used may be undefined.
    Value *Low = B.CreateFreeze(B.CreatePtrToInt(Start, B.getInt32Ty()));
    Value *&Bits = BitsByMask[Buffer.Needed.value() - 1];
    Bits = Bits ? B.CreateOr(Bits, Low) : Low;
  }
  Value *Stray = B.getInt32(0);
  for (auto [Mask, Bits] : BitsByMask)
    Stray = B.CreateOr(B.CreateAnd(Bits, Mask), Stray);
  return B.CreateIsNull(Stray);
}

/// The blocks that only the usual body of \p F has, the first in front. None if
/// it shares one in which threads may wait for each other.
static SmallVector<BasicBlock *> usualBody(Function &F,
                                           const DominatorTree &DT) {
  BasicBlock *First = &usualStart(F);
  SmallVector<BasicBlock *> Blocks;
  for (BasicBlock *BB : ReversePostOrderTraversal<BasicBlock *>(First)) {
    if (DT.dominates(First, BB))
      Blocks.push_back(BB);
    else if (!succ_empty(BB) || !all_of(*BB, canPartWarp))
      return {};
  }
  return Blocks;
}

bool alignRecords(Function &F, FunctionAnalysisManager &FAM) {
  // An access whose threads lie apart takes as long as dozens of instructions.
  constexpr uint64_t MaxSize = 4000, CostOfAccess = 64;
  if (!isKernel(F) || F.hasOptSize() || F.getInstructionCount() > MaxSize)
    return false;
  auto Body = usualBody(F, FAM.getResult<DominatorTreeAnalysis>(F));
  auto All = findNeighbours(Body);
  if (none_of(All, lieClose) || !all_of(instructions(F), canBeCopied))
    return false;
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  auto Buffers = findBuffers(F, All, FAM.getResult<ScalarEvolutionAnalysis>(F));
  uint64_t Saved = 0, Work = 0;
  for (auto &[Start, Buffer] : Buffers) {
    for (const Neighbours &N : Buffer.Accesses) {
      if (uint64_t Gain = weightOf(*N.Block, Loops) * N.saved()) {
        Saved += Gain;
        Buffer.Needed = std::max(Buffer.Needed, N.Hoped);
      }
    }
  }
  for (BasicBlock *BB : Body)
    Work += weightOf(*BB, Loops) * BB->size();
  if (Saved == 0 || Saved * CostOfAccess < Work)
    return false;

  Buffers.remove_if([](auto &Entry) { return Entry.second.Needed == 1; });
  addSecondBody(*Body.front()->getFirstNonPHIIt(), "aligned", ".plain",
                [&](IRBuilderBase &B, const Tail &Rest) {
                  return emitAligned(Buffers, B, Rest);
                });
  for (auto &[Start, Buffer] : Buffers) {
    for (Neighbours &N : Buffer.Accesses) {
      N.Hoped = std::min(N.Hoped, Buffer.Needed);
      N.relyOnHope();
    }
  }
  return true;
}

} // namespace ptxforge

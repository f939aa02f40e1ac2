// Before a barrier or a warp operation, ptxas 13.0 makes the warp wait for all
// its threads, and it moves that wait up over the stores before it. If one of
// those frees a lock on which others of the warp spin, the kernel hangs. No
// version is known to be free of this.
//
// The wait does not pass a warp sync. So where threads may spin, each write
// that could free them is followed by a sync of just the threads that made it.

#include "passes/Passes.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Intrinsics.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

using FunctionSet = SmallSetVector<Function *, 8>;

static bool polls(const Instruction &I) {
  return isSynchronizing(I) && !I.use_empty();
}

/// A write whose old value is used, and that releases nothing, takes a lock.
static bool mayUnlock(const Instruction &I) {
  if (const auto *Update = dyn_cast<AtomicRMWInst>(&I))
    return I.use_empty() || isReleaseOrStronger(Update->getOrdering());
  if (const auto *Exchange = dyn_cast<AtomicCmpXchgInst>(&I))
    return I.use_empty() || isReleaseOrStronger(Exchange->getSuccessOrdering());
  if (spells(I, {"atom.", "st.", "red."}))
    return isSynchronizing(I) &&
           (I.use_empty() || spells(I, {".release", ".acq_rel"}));
  return isa<StoreInst>(I) && isSynchronizing(I);
}

static Function *calleeOf(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call ? Call->getCalledFunction() : nullptr;
}

static void addCallers(FunctionSet &Functions) {
  for (size_t Next = 0; Next < Functions.size(); ++Next)
    for (User *U : Functions[Next]->users())
      if (auto *Call = dyn_cast<CallBase>(U); Call && !isHalt(*Call))
        Functions.insert(Call->getFunction());
}

static void addCallees(FunctionSet &Functions) {
  for (size_t Next = 0; Next < Functions.size(); ++Next)
    for (Instruction &I : instructions(*Functions[Next]))
      if (Function *Callee = calleeOf(I))
        Functions.insert(Callee);
}

static bool waitsForBlock(const Instruction &I) {
  std::optional<Barrier> Kind = asBarrier(I);
  return Kind && Kind->IsAligned && Kind->Threads != Barrier::Among::Warp;
}

/// Those of \p Cycle that can come again and again before the warp meets at a
/// barrier, and those that follow them until it does.
static SmallVector<BasicBlock *> repeatedAlone(ArrayRef<BasicBlock *> Cycle) {
  SmallVector<BasicBlock *> Met;
  DenseMap<BasicBlock *, unsigned> WaysIn;
  for (BasicBlock *BB : Cycle)
    if (any_of(*BB, waitsForBlock))
      Met.push_back(BB);
    else
      WaysIn[BB] = 0;
  for (BasicBlock *BB : Cycle)
    for (BasicBlock *To : successors(BB))
      if (WaysIn.contains(To))
        ++WaysIn[To];
  while (!Met.empty())
    for (BasicBlock *To : successors(Met.pop_back_val()))
      if (WaysIn.lookup(To) && --WaysIn[To] == 0)
        Met.push_back(To);
  return to_vector(make_filter_range(
      Cycle, [&](BasicBlock *BB) { return WaysIn.lookup(BB) != 0; }));
}

/// Whether \p F has a loop that polls, and whose end may depend on what it
/// sees.
static bool spins(Function &F, const FunctionSet &Pollers) {
  auto IsPoll = [&](const Value &V) {
    const auto *I = dyn_cast<Instruction>(&V);
    return I && (polls(*I) || Pollers.contains(calleeOf(*I)));
  };
  std::optional<DenseSet<const Value *>> Polled;
  for (auto Cycle = scc_begin(&F); !Cycle.isAtEnd(); ++Cycle) {
    if (!Cycle.hasCycle() ||
        none_of(repeatedAlone(*Cycle),
                [&](BasicBlock *Block) { return any_of(*Block, IsPoll); }))
      continue;
    if (!Polled)
      Polled = findDivergent(F, IsPoll);
    if (any_of(*Cycle, [&](BasicBlock *Block) {
          std::optional<Check> C = findCheck(*Block);
          return succ_size(Block) > 1 && !(C && C->traps()) &&
                 Polled->contains(Block->getTerminator());
        }))
      return true;
  }
  return false;
}

void syncAfterUnlocks(Module &M, PassContext &) {
  FunctionSet Pollers, Spinners;
  for (Instruction *Poll : findInstructions(M, polls))
    Pollers.insert(Poll->getFunction());
  addCallers(Pollers);
  for (Function *F : Pollers)
    if (spins(*F, Pollers))
      Spinners.insert(F);
  // A lock may be taken in one function and freed in another.
  addCallers(Spinners);
  addCallees(Spinners);

  for (Function *F : Spinners) {
    if (none_of(instructions(*F), isConvergent))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(*F))) {
      if (!mayUnlock(I))
        continue;
      IRBuilder<> B(I.getNextNode());
      B.CreateCall(InlineAsm::get(
          FunctionType::get(B.getVoidTy(), false),
          "{ .reg .b32 lanes; activemask.b32 lanes; bar.warp.sync lanes; }",
          "~{memory}", /*hasSideEffects=*/true));
    }
  }
}

} // namespace ptxforge

#include "passes/bounds/Accumulators.h"
#include "passes/bounds/LoopRanges.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ptxforge {

/// Each pair of a store and a load costs a test.
static constexpr size_t MaxPairs = 12;

bool onlyAccumulates(const Loop &L) {
  bool Stores = false;
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      if (!I.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&I))
        continue;
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!isa<LoadInst, StoreInst>(I) || I.isAtomic() || I.isVolatile() ||
          (Store && !L.isLoopInvariant(Store->getPointerOperand())))
        return false;
      Stores |= Store != nullptr;
    }
  }
  return Stores;
}

Accumulation testAccumulation(const LoopContext &Ctx, AAResults &AA) {
  if (Ctx.Uniform || !onlyAccumulates(Ctx.L))
    return {};
  Accumulation A;
  SmallVector<StoreInst *> Stores;
  SmallVector<LoadInst *> Loads;
  for (BasicBlock *BB : Ctx.L.blocks()) {
    for (Instruction &I : *BB) {
      if (auto *Load = dyn_cast<LoadInst>(&I))
        Loads.push_back(Load);
      if (!isa<StoreInst>(I))
        continue;
      // A store that may not happen cannot move out of the loop.
      if (!Ctx.DT.dominates(BB, Ctx.L.getLoopLatch()))
        return {};
      Stores.push_back(cast<StoreInst>(&I));
      A.Sums.push_back(&I);
    }
  }
  auto BaseOf = [&](Value *Pointer) {
    return Ctx.SE.getPointerBase(Ctx.SE.getSCEV(Pointer));
  };
  IRBuilder<> B(Ctx.L.getLoopPreheader()->getTerminator());
  size_t Pairs = 0;
  for (LoadInst *Load : Loads) {
    Value *From = Load->getPointerOperand();
    if (any_of(Stores,
               [&](StoreInst *S) { return S->getPointerOperand() == From; })) {
      A.Sums.push_back(Load);
      continue;
    }
    A.Operands.push_back(Load);
    for (StoreInst *Store : Stores) {
      if (AA.isNoAlias(
              MemoryLocation::getBeforeOrAfter(From, Load->getAAMetadata()),
              MemoryLocation::get(Store)))
        continue;
      // Within one array, the test would often fail.
      Value *Apart = ++Pairs <= MaxPairs &&
                             BaseOf(From) != BaseOf(Store->getPointerOperand())
                         ? emitApart(Ctx, *Load, *Store)
                         : nullptr;
      if (!Apart)
        return {};
      A.Test = A.Test ? B.CreateAnd(A.Test, Apart) : Apart;
    }
  }
  return A;
}

void markApart(const Accumulation &A, Loop &L) {
  assert(A.Test && "without a test, the accesses may meet");
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  MDBuilder Builder(B.getContext());
  MDNode *Scope = MDNode::get(B.getContext(),
                              Builder.createAnonymousAliasScope(
                                  Builder.createAnonymousAliasScopeDomain()));
  // It holds for one run of the loop: a copy of the loop gets another scope.
  // A loop around this one also holds the fallback, whose stores have no scope.
  // So LLVM cannot take this one to hold between its iterations.
  B.CreateNoAliasScopeDeclaration(Scope);
  for (Instruction *I : A.Sums)
    appendMetadata(*I, LLVMContext::MD_alias_scope, Scope);
  for (Instruction *I : A.Operands)
    appendMetadata(*I, LLVMContext::MD_noalias, Scope);
}

} // namespace ptxforge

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

/// Each pair of a record that is read and one that is written costs a test.
static constexpr size_t MaxPairs = 12;

static bool isFixed(const Instruction &Access, const Loop &L) {
  return L.isLoopInvariant(
      getLoadStorePointerOperand(&Access)->stripInBoundsConstantOffsets());
}

/// Widens one of \p All so that it holds \p Access, or adds one.
static void include(SmallVectorImpl<Span> &All, Instruction &Access,
                    const LoopContext &Ctx) {
  constexpr unsigned DistanceBits = 9;
  Span Own{Ctx.SE.getSCEV(getLoadStorePointerOperand(&Access)),
           int64_t(Access.getDataLayout().getTypeStoreSize(
               getLoadStoreType(&Access))),
           Access.getParent()};
  for (Span &S : All) {
    std::optional<APInt> Offset =
        S.Start->getType() == Own.Start->getType()
            ? Ctx.SE.computeConstantDifference(Own.Start, S.Start)
            : std::nullopt;
    if (!Offset || !Offset->isSignedIntN(DistanceBits))
      continue;
    int64_t At = Offset->getSExtValue();
    S = {At < 0 ? Own.Start : S.Start,
         std::max(S.Bytes, At + Own.Bytes) - std::min<int64_t>(At, 0),
         Ctx.DT.findNearestCommonDominator(S.At, Own.At)};
    return;
  }
  All.push_back(Own);
}

bool onlyAccumulates(const Loop &L) {
  bool Stores = false;
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      if (!I.mayReadOrWriteMemory() || isAssumeLikeIntrinsic(&I))
        continue;
      auto *Store = dyn_cast<StoreInst>(&I);
      if (!isa<LoadInst, StoreInst>(I) || I.isAtomic() || I.isVolatile() ||
          (Store && !isFixed(*Store, L)))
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
  SmallVector<Span, 4> Read, Written;
  for (LoadInst *Load : Loads) {
    Value *From = Load->getPointerOperand();
    if (any_of(Stores, [&](StoreInst *S) {
          return Ctx.SE.getSCEV(S->getPointerOperand()) == Ctx.SE.getSCEV(From);
        })) {
      A.Sums.push_back(Load);
      continue;
    }
    A.Operands.push_back(Load);
    MemoryLocation Reach =
        isFixed(*Load, Ctx.L)
            ? MemoryLocation::get(Load)
            : MemoryLocation::getBeforeOrAfter(From, Load->getAAMetadata());
    if (!all_of(Stores, [&](StoreInst *S) {
          return AA.isNoAlias(Reach, MemoryLocation::get(S));
        }))
      include(Read, *Load, Ctx);
    if (Read.size() > MaxPairs)
      return {};
  }
  if (Read.empty())
    return {};
  for (StoreInst *Store : Stores)
    if (include(Written, *Store, Ctx); Read.size() * Written.size() > MaxPairs)
      return {};

  IRBuilder<> B(Ctx.L.getLoopPreheader()->getTerminator());
  for (const Span &From : Read) {
    for (const Span &To : Written) {
      // Within one array, the test would often fail.
      Value *Apart =
          Ctx.SE.getPointerBase(From.Start) != Ctx.SE.getPointerBase(To.Start)
              ? emitApart(Ctx, From, To)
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

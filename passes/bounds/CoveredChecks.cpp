#include "passes/bounds/CoveredChecks.h"
#include "passes/bounds/BlockVote.h"
#include "passes/bounds/IndexCeilings.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {

static bool mayDifferInBlock(const Value &V) {
  if (const auto *Arg = dyn_cast<Argument>(&V))
    return !isKernel(*Arg->getParent()) || Arg->hasByValAttr();
  const auto &I = cast<Instruction>(V);
  if (const auto *Call = dyn_cast<IntrinsicInst>(&I))
    return Call->getCalledFunction()->isTargetIntrinsic()
               ? !readsBlockWideRegister(V)
               : !Call->doesNotAccessMemory();
  return isa<CallBase, AllocaInst>(I) || I.mayReadFromMemory();
}

/// Whether \p Term, of a fixed array, is reached only after a test of where the
/// thread is. Then the threads at the edge of each tile would fail a test that
/// knows nothing of that, and their warps run both copies.
static bool isAtEdgeOfTile(const LoopContext &Ctx, Value &Term,
                           BasicBlock &At) {
  const auto *Compare = dyn_cast<ICmpInst>(&Term);
  if (!Compare || !isa<Constant>(Compare->getOperand(1)) ||
      Ctx.DT.dominates(&At, Ctx.L.getLoopLatch()))
    return false;
  auto IsPlace = [&](Value *V) {
    return V->getType()->isIntegerTy() &&
           !SCEVExprContains(Ctx.SE.getSCEV(V), [&](const SCEV *S) {
             return isa<SCEVUnknown>(S) && !Ctx.SE.isLoopInvariant(S, &Ctx.L);
           });
  };
  SmallVector<Comparison> Facts;
  for (auto *Node = Ctx.DT[&At]; Node->getBlock() != Ctx.L.getHeader();
       Node = Node->getIDom())
    if (BasicBlock *Above = Node->getBlock()->getSinglePredecessor();
        Above && !findCheck(*Above))
      addFactsOfEdge(*Above, *Node->getBlock(), Facts);
  return count_if(Facts, [&](const Comparison &Fact) {
           return !ICmpInst::isEquality(Fact.Predicate) && IsPlace(Fact.Left) &&
                  IsPlace(Fact.Right);
         }) > 1;
}

Coverage coverChecks(const LoopContext &Ctx) {
  assert((Ctx.Uniform || !holdsConvergent(Ctx.L)) &&
         "threads that wait for each other must run the same copy");
  SmallVector<Covered> All;
  for (BasicBlock *BB : Ctx.L.blocks())
    if (std::optional<Check> C = findCheck(*BB);
        C && Ctx.L.contains(C->passed()) &&
        !isa<Constant>(C->Branch->getCondition()))
      for (Value *Term : C->Terms)
        if (!isAtEdgeOfTile(Ctx, *Term, *BB))
          if (Guard By = emitGuard(Ctx, *Term, C->PassesOn, *BB); By.Test)
            All.push_back({BB, Term, By});
  if (All.empty() || !Ctx.Uniform)
    return {All, false};
  Divergent Differing =
      findDivergent(*Ctx.L.getHeader()->getParent(), mayDifferInBlock);
  auto Differs = [&](const Covered &C) {
    return Differing.contains(C.By.Test);
  };
  if (any_of(All, Differs) && canVoteBefore(Ctx.L, Ctx.DT, Differing))
    return {All, true};
  erase_if(All, Differs);
  return {All, false};
}

void usePlainIndices(const LoopContext &Ctx, ArrayRef<Covered> All) {
  SmallVector<std::pair<Use *, const SCEV *>> Found;
  for (BasicBlock *BB : Ctx.L.blocks())
    for (Instruction &I : *BB)
      for (Use &Index : I.operands())
        if (isa<GetElementPtrInst>(I) && Index->getType()->isIntegerTy(64))
          for (const Covered &C : All)
            if (C.By.Plain != C.By.Index &&
                C.By.Index == Ctx.SE.getSCEV(Index) &&
                Ctx.DT.properlyDominates(C.Block, BB) &&
                Ctx.Expander.isSafeToExpandAt(C.By.Plain, &I))
              Found.emplace_back(&Index, C.By.Plain);
  for (auto [Index, Plain] : Found)
    Index->set(Ctx.Expander.expandCodeFor(Plain, nullptr,
                                          cast<Instruction>(Index->getUser())));
}

void removeChecks(ArrayRef<Covered> All) {
  for (BasicBlock *Block : SmallSetVector<BasicBlock *, 8>(
           from_range,
           map_range(All, [](const Covered &C) { return C.Block; }))) {
    std::optional<Check> Old = findCheck(*Block);
    if (!Old)
      continue;
    IRBuilder<> B(Old->Branch);
    Value *Rest = nullptr;
    for (Value *Term : Old->Terms)
      if (none_of(All, [&](const Covered &C) {
            return C.Block == Block && C.Term == Term;
          }))
        Rest = Rest ? B.CreateLogicalOp(Old->PassesOn ? Instruction::And
                                                      : Instruction::Or,
                                        Rest, Term)
                    : Term;
    Old->Branch->setCondition(Rest ? Rest : B.getInt1(Old->PassesOn));
  }
}

} // namespace ptxforge

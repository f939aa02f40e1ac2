// ptxas makes the threads of a warp wait for each other where all their ways
// meet. After `find(..)?` or a `match` with an early return, some ways meet
// sooner, or leave a loop in different iterations, and what follows them runs
// once for each group of threads. Where that is much work, the other ways are
// led through the same place, and part again there.
//
// In a loop that may trap, ptxas has threads meet only if each iteration passes
// one of its ways out. If none is such, as where one arm of a `match` returns,
// they never meet again. Those ways are led through the loop's end.

#include "passes/Passes.h"
#include "passes/branches/Speculation.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {
namespace {

using BlockSet = SmallSetVector<BasicBlock *, 8>;

/// The blocks in which threads part on their way to one place.
struct Approach {
  BlockSet Blocks;
  /// Each block that they lead to, with those that do. That place is first.
  SmallMapVector<BasicBlock *, BlockSet, 4> Exits;
  /// Whether they are a loop, with what leads from it to that place.
  bool IsLoop;
};

} // namespace

static bool endsThread(BasicBlock &BB) {
  return isDeadEnd(BB) || (isKernel(*BB.getParent()) &&
                           isa<ReturnInst>(BB.getFirstNonPHIOrDbgOrLifetime()));
}

/// Whether much is likely to run in the blocks under \p Start.
static bool hasMuchWork(BasicBlock &Start, const DominatorTree &DT,
                        const LoopInfo &Loops) {
  constexpr unsigned Much = 32, Slow = 8;
  unsigned Work = 0;
  for (const DomTreeNode *Node : depth_first(DT.getNode(&Start))) {
    BasicBlock &BB = *Node->getBlock();
    const Loop *L = Loops.getLoopFor(&BB);
    if (isDeadEnd(BB) || isFallback(L))
      continue;
    bool Repeats = L && !L->contains(&Start);
    for (Instruction &I : BB) {
      if (isa<PHINode, GetElementPtrInst>(I) || isAssumeLikeIntrinsic(&I))
        continue;
      bool Calls = isa<CallBase>(I) && !isa<IntrinsicInst>(I);
      Work += Repeats || Calls || isCostly(I) || I.isIntDivRem() ? Slow : 1;
      if (Work >= Much)
        return true;
    }
  }
  return false;
}

/// Whether \p A is an inner loop, and threads go round again by any way out.
static bool goesRoundAgain(const Approach &A, const LoopInfo &Loops) {
  return A.IsLoop && all_of(A.Exits.keys(), [&](BasicBlock *To) {
           return Loops.getLoopFor(To);
         });
}

/// The blocks that leave \p L other than by a trap, if it has one, and an
/// iteration may pass none of them. A switch is several branches.
static BlockSet findSideExits(const Loop &L, const DominatorTree &DT) {
  SmallVector<Loop::Edge> Edges;
  L.getExitEdges(Edges);
  BlockSet Exiting;
  for (auto [From, To] : Edges)
    if (!isDeadEnd(*To))
      Exiting.insert(From);
  return L.getLoopLatch() &&
                 any_of(make_second_range(Edges),
                        [](BasicBlock *To) { return isDeadEnd(*To); }) &&
                 none_of(Exiting,
                         [&](BasicBlock *BB) {
                           return succ_size(BB) == 2 &&
                                  DT.dominates(BB, L.getLoopLatch());
                         })
             ? Exiting
             : BlockSet();
}

/// The approach to \p Join by way of \p Last, if threads may part in it. It
/// takes in \p Also.
static std::optional<Approach>
findApproach(BasicBlock &Join, const BlockSet &Last, const BlockSet &Also,
             const DominatorTree &DT, const LoopInfo &Loops) {
  constexpr size_t MaxBlocks = 256, MaxExits = 4;
  BasicBlock *Top = Last.front();
  for (BasicBlock *BB : concat<BasicBlock *const>(Last, Also))
    Top = DT.findNearestCommonDominator(Top, BB);
  bool Repeats = false;
  for (Loop *L = Loops.getLoopFor(Top); L && !L->contains(&Join);
       L = L->getParentLoop()) {
    Top = L->getHeader();
    Repeats = true;
  }
  if (Last.size() == 1 && Also.empty() && !Repeats)
    return std::nullopt;

  Approach A{Last, {}, Repeats};
  for (size_t Next = 0; Next < A.Blocks.size(); ++Next) {
    if (Next == MaxBlocks)
      return std::nullopt;
    if (BasicBlock *BB = A.Blocks[Next]; BB != Top || Repeats)
      for (BasicBlock *From : predecessors(BB))
        if (DT.isReachableFromEntry(From) && DT.dominates(Top, From))
          A.Blocks.insert(From);
  }
  A.Exits[&Join] = Last;
  for (BasicBlock *BB : A.Blocks) {
    if (!isa<BranchInst, SwitchInst>(BB->getTerminator()) ||
        succ_size(BB) > MaxBlocks)
      return std::nullopt;
    for (BasicBlock *To : successors(BB))
      if (To != &Join && !endsThread(*To) &&
          (!A.Blocks.contains(To) || (To == Top && !Repeats)))
        A.Exits[To].insert(BB);
    if (A.Exits.size() > MaxExits)
      return std::nullopt;
  }
  if (A.Exits.size() == 1 || (Top != &Join && A.Blocks.contains(&Join)))
    return std::nullopt;
  return A;
}

/// A thread that waits for another of its warp must not be waited for.
static bool mayWait(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  if (Call && (Call->isConvergent() ||
               (!isa<IntrinsicInst>(I) && !Call->hasFnAttr(Attribute::NoSync))))
    return true;
  // LLVM takes an atomic or volatile load to write.
  return !I.use_empty() && (I.isAtomic() || I.mayWriteToMemory());
}

static bool mayDifferByThread(const Value &V) {
  if (const auto *Arg = dyn_cast<Argument>(&V))
    return !isKernel(*Arg->getParent());
  const auto *Call = dyn_cast<CallBase>(&V);
  return readsThreadRegister(V) || isa<AllocaInst>(V) ||
         cast<Instruction>(V).isAtomic() ||
         (Call && (Call->isConvergent() || !isa<IntrinsicInst>(Call)));
}

static void leadThroughOne(const Approach &A, DominatorTree &DT) {
  Function &F = *A.Blocks.front()->getParent();
  BlockSet Inside = A.Blocks;
  SmallVector<std::pair<BasicBlock *, BasicBlock *>> Ways;
  for (const auto &[To, From] : A.Exits) {
    BasicBlock *Before =
        SplitBlockPredecessors(To, From.getArrayRef(), "", &DT);
    Ways.emplace_back(Before, SplitBlock(Before, Before->getTerminator(), &DT));
    Inside.insert(Before);
    if (DT.dominates(To, Before))
      Ways.back().second->back().copyMetadata(From.front()->back(),
                                              LLVMContext::MD_loop);
  }

  auto *Hub = BasicBlock::Create(F.getContext(), "rejoin", &F, Ways[0].second);
  IRBuilder<> B(Hub);
  SmallVector<std::pair<Instruction *, PHINode *>> Carried;
  for (BasicBlock *BB : Inside) {
    for (Instruction &I : *BB) {
      auto IsLater = [&](Use &U) {
        return !Inside.contains(placeOf(U)->getParent());
      };
      auto Reaches = [&](auto &Way) { return DT.dominates(BB, Way.first); };
      if (none_of(I.uses(), IsLater) || all_of(Ways, Reaches))
        continue;
      PHINode *Phi = B.CreatePHI(I.getType(), Ways.size());
      for (auto &Way : Ways)
        Phi->addIncoming(Reaches(Way) ? static_cast<Value *>(&I)
                                      : PoisonValue::get(I.getType()),
                         Way.first);
      Carried.emplace_back(&I, Phi);
    }
  }
  SmallVector<PHINode *> Taken;
  for (auto &Own : drop_end(Ways)) {
    Taken.push_back(B.CreatePHI(B.getInt1Ty(), Ways.size()));
    for (auto &Way : Ways)
      Taken.back()->addIncoming(B.getInt1(&Way == &Own), Way.first);
  }
  for (auto [Index, Way] : enumerate(Ways)) {
    Way.first->getTerminator()->setSuccessor(0, Hub);
    if (Index == Taken.size()) {
      B.CreateBr(Way.second);
      break;
    }
    auto *Other =
        BasicBlock::Create(F.getContext(), "", &F, Ways.back().second);
    B.CreateCondBr(Taken[Index], Way.second, Other);
    B.SetInsertPoint(Other);
  }
  for (auto [I, Phi] : Carried)
    joinCopies(*I, *Phi, *Hub);
}

bool rejoinThreads(Function &F, FunctionAnalysisManager &FAM) {
  // Each takes the analyses of the whole function afresh.
  constexpr unsigned MaxJoins = 32;
  std::optional<DenseSet<const Value *>> Divergent;
  auto Parts = [&](BasicBlock *BB) {
    if (!Divergent)
      Divergent = findDivergent(F, mayDifferByThread);
    return Divergent->contains(BB->getTerminator()) &&
           none_of(successors(BB),
                   [](BasicBlock *To) { return endsThread(*To); });
  };
  unsigned Joins = 0;
  for (BasicBlock *Join : ReversePostOrderTraversal<Function *>(&F)) {
    for (bool Back : {false, true}) {
      auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
      auto &Loops = FAM.getResult<LoopAnalysis>(F);
      BlockSet Last;
      for (BasicBlock *From : predecessors(Join))
        if (DT.isReachableFromEntry(From) && DT.dominates(Join, From) == Back)
          Last.insert(From);
      BlockSet Aside = Back && Last.size() == 1 && Loops.isLoopHeader(Join)
                           ? findSideExits(*Loops.getLoopFor(Join), DT)
                           : BlockSet();
      if ((Last.size() <= Back && Aside.empty()) || Joins == MaxJoins ||
          endsThread(*Join) || isFallback(Loops.getLoopFor(Join)))
        continue;
      std::optional<Approach> A = findApproach(*Join, Last, Aside, DT, Loops);
      if (!A ||
          !(Loops.isLoopHeader(Join) || goesRoundAgain(*A, Loops) ||
            hasMuchWork(*Join, DT, Loops)) ||
          any_of(A->Blocks,
                 [](BasicBlock *BB) { return any_of(*BB, mayWait); }) ||
          none_of(A->Blocks, Parts))
        continue;
      leadThroughOne(*A, DT);
      FAM.invalidate(F, PreservedAnalyses::none());
      ++Joins;
    }
  }
  return Joins != 0;
}

} // namespace ptxforge

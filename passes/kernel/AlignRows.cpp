// A thread that walks along a row of its own touches a line for each element,
// and so does each other thread of its warp. One wide access would serve four
// iterations, if the row were aligned. It is if the buffer is, and the length
// of a row is a multiple of four, as most are. So an unrolled loop tests those,
// and has a copy for when they are not.
//
// Only what is the same throughout the launch is tested: threads that took
// different copies would wait for one another.

#include "passes/Passes.h"
#include "passes/kernel/Transfers.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/FallbackLoop.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Intrinsics.h"
#include "passes/utils/Tail.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// Values, and how many of the low bits of each must be zero.
using Conditions = SmallMapVector<const SCEV *, unsigned, 4>;

struct Plan {
  Loop *L;
  SmallVector<Neighbours, 0> Accesses;
  Conditions Needed;
};

class Planner {
public:
  Planner(Function &F, ScalarEvolution &SE) : F(F), SE(SE) {}
  std::optional<Plan> plan(Loop &L, const LoopInfo &Loops);

private:
  bool isLaunchWide(const SCEV *S, const Loop &L);
  bool require(const SCEV *S, unsigned Zeros, const Loop &L,
               Conditions &Needed);

  Function &F;
  ScalarEvolution &SE;
  std::optional<DenseSet<const Value *>> Varying;
};

} // namespace

static bool mayVary(const Value &V) {
  if (const auto *Param = dyn_cast<Argument>(&V))
    return !isKernel(*Param->getParent());
  return readsThreadRegister(V) ||
         registerReadBy(V) == SpecialRegister::BlockIndex ||
         cast<Instruction>(V).isAtomic() || isa<AllocaInst>(V) ||
         isConvergent(cast<Instruction>(V)) ||
         (isa<CallBase>(V) && !isa<IntrinsicInst>(V));
}

bool Planner::isLaunchWide(const SCEV *S, const Loop &L) {
  if (!Varying)
    Varying = findDivergent(F, mayVary);
  return SE.properlyDominates(S, L.getHeader()) &&
         !SCEVExprContains(S, [&](const SCEV *Part) {
           const auto *Leaf = dyn_cast<SCEVUnknown>(Part);
           return Leaf ? Varying->contains(Leaf->getValue())
                       : isa<SCEVAddRecExpr, SCEVUDivExpr>(Part);
         });
}

/// Adds what is enough for \p S to end in so many zeros, if that can be tested.
bool Planner::require(const SCEV *S, unsigned Zeros, const Loop &L,
                      Conditions &Needed) {
  if (SE.getMinTrailingZeros(S) >= Zeros)
    return true;
  if (isa<SCEVConstant>(S))
    return false;
  if (isLaunchWide(S, L)) {
    Needed[S] = std::max(Needed[S], Zeros);
    return true;
  }
  if (!isa<SCEVMulExpr>(S))
    return isa<SCEVNAryExpr, SCEVCastExpr>(S) &&
           all_of(S->operands(), [&](const SCEV *Part) {
             return require(Part, Zeros, L, Needed);
           });
  // One factor is to bring the zeros that the others do not.
  unsigned Lacking = Zeros - SE.getMinTrailingZeros(S);
  return any_of(S->operands(), [&](const SCEV *Factor) {
    Conditions More = Needed;
    if (!require(Factor, SE.getMinTrailingZeros(Factor) + Lacking, L, More))
      return false;
    Needed = std::move(More);
    return true;
  });
}

static bool mayGetCopy(const Loop &L) {
  constexpr size_t MaxSize = 600;
  return L.isInnermost() && L.getLoopLatch() && !isFallback(&L) &&
         countInstructions(L) <= MaxSize && !holdsConvergent(L) &&
         L.isSafeToClone() && all_of(L.blocks(), [](BasicBlock *BB) {
           return all_of(*BB, canBeCopied);
         });
}

std::optional<Plan> Planner::plan(Loop &L, const LoopInfo &Loops) {
  // A loop with more other work does not wait for its loads to be served.
  constexpr size_t CostOfAccess = 32;
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&Loops);
  Plan P{&L, {}, {}};
  uint64_t Saved = 0;
  for (Neighbours &N : findNeighbours(to_vector(Blocks))) {
    if (!lieClose(N) ||
        !is_contained(
            {NVPTXAS::ADDRESS_SPACE_GLOBAL, NVPTXAS::ADDRESS_SPACE_SHARED},
            N.Record->getType()->getPointerAddressSpace()))
      continue;
    const SCEV *Address = N.findSkew(SE);
    for (N.Hoped = WidestAccess; N.saved(); N.Hoped = N.Hoped.previous()) {
      // The least that saves as much is the likeliest to hold.
      Neighbours Less = N;
      Less.Hoped = N.Hoped.previous();
      if (Conditions More = P.Needed;
          Less.saved() < N.saved() &&
          require(Address, Log2(N.Hoped), L, More)) {
        P.Needed = std::move(More);
        P.Accesses.push_back(N);
        Saved += N.saved();
        break;
      }
    }
  }
  return Saved * CostOfAccess < countInstructions(L) ? std::nullopt
                                                     : std::optional(P);
}

static Value *emitTest(const Plan &P, ScalarEvolution &SE) {
  IRBuilder<> B(P.L->getLoopPreheader()->getTerminator());
  SCEVExpander Expander(SE, "row", /*PreserveLCSSA=*/false);
  Value *Stray = B.getInt32(0);
  for (auto [S, Zeros] : P.Needed) {
    // One that the loop never comes to use may be poison.
    Value *V =
        frozen(B, Expander.expandCodeFor(S, nullptr, B.GetInsertPoint()));
    V = S->getType()->isPointerTy() ? B.CreatePtrToInt(V, B.getInt32Ty())
                                    : B.CreateZExtOrTrunc(V, B.getInt32Ty());
    Stray = B.CreateOr(B.CreateAnd(V, (1U << Zeros) - 1), Stray);
  }
  return B.CreateIsNull(Stray);
}

bool alignRows(Function &F, FunctionAnalysisManager &FAM) {
  // Each copy takes time in the size of the function.
  constexpr size_t MaxCopies = 32;
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  Planner Rows(F, SE);
  SmallVector<Plan, 0> Plans;
  // A body for unaligned buffers, or for huge sizes, is not worth more copies.
  BasicBlock &Usual = usualStart(F);
  bool Changed = false;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    std::optional<Plan> P = Plans.size() < MaxCopies && mayGetCopy(*L) &&
                                    DT.dominates(&Usual, L->getHeader())
                                ? Rows.plan(*L, Loops)
                                : std::nullopt;
    Changed |= P.has_value();
    if (P && P->Needed.empty())
      for_each(P->Accesses, std::mem_fn(&Neighbours::relyOnHope));
    else if (P && prepareForCopy(*L, Loops, DT))
      Plans.push_back(std::move(*P));
  }
  // A test may use what an earlier loop has left, so all precede the copying.
  SmallVector<Value *> Tests(
      map_range(Plans, [&](const Plan &P) { return emitTest(P, SE); }));
  for (auto [P, Test] : zip(Plans, Tests)) {
    formLCSSA(*P.L, DT, &Loops, nullptr);
    addAlternative(*P.L, Test, Loops, DT);
    for_each(P.Accesses, std::mem_fn(&Neighbours::relyOnHope));
  }
  return Changed;
}

} // namespace ptxforge

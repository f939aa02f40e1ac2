// `step_by` over a slice goes on while more elements are left than it skips.
// Scalar evolution cannot count such a loop, so it would not be unrolled. This
// divides once, before the loop, and counts down.

#include "passes/Passes.h"
#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {
namespace {

/// A loop that goes on while `Limit < (End - (Cursor + Ahead)) / Size`.
struct Takes {
  Value *Limit, *End;
  const SCEVAddRecExpr *Cursor;
  Type *Generic; ///< The type that the cursor has when it is subtracted.
  uint64_t Size;
  const SCEV *Stride; ///< In units of Size.
  APInt Ahead;
};

} // namespace

static std::optional<Takes> findTakes(const Comparison &GoesOn, const Loop &L,
                                      ScalarEvolution &SE) {
  Takes T{GoesOn.Left, nullptr, nullptr, nullptr, 1, nullptr, APInt(64, 0)};
  Value *Bytes = nullptr, *Pointer = nullptr;
  if (uint64_t Shift = 0;
      match(GoesOn.Right, m_LShr(m_Value(Bytes), m_ConstantInt(Shift))))
    T.Size <<= Shift % 64;
  else if (!match(GoesOn.Right, m_UDiv(m_Value(Bytes), m_ConstantInt(T.Size))))
    Bytes = GoesOn.Right;
  if (GoesOn.Predicate != CmpInst::ICMP_ULT || !L.isLoopInvariant(T.Limit) ||
      !Bytes->getType()->isIntegerTy(64) ||
      !match(Bytes, m_NUWSub(m_Value(T.End), m_PtrToInt(m_Value(Pointer)))) ||
      !L.isLoopInvariant(T.End))
    return std::nullopt;
  T.Generic = Pointer->getType();
  if (SE.getEffectiveSCEVType(T.Generic) != Bytes->getType())
    return std::nullopt;
  Pointer = Pointer->stripAndAccumulateConstantOffsets(
      SE.getDataLayout(), T.Ahead, /*AllowNonInbounds=*/true);
  T.Cursor = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Pointer));
  if (!T.Cursor || T.Cursor->getLoop() != &L ||
      SE.getEffectiveSCEVType(Pointer->getType()) != Bytes->getType())
    return std::nullopt;

  // The cursor never passes the end: either the test shows that, or `nuw` does.
  const SCEV *Step = T.Cursor->getStepRecurrence(SE);
  const auto *Fixed = dyn_cast<SCEVConstant>(Step);
  T.Stride =
      Fixed && T.Size == 1 && Fixed->getAPInt().isIntN(32)
          ? Step
          : SE.getAddExpr(SE.getSCEV(T.Limit), SE.getOne(Bytes->getType()));
  if (Step != SE.getMulExpr(T.Stride, SE.getConstant(Bytes->getType(), T.Size)))
    return std::nullopt;
  return T;
}

static Value *emitRounds(const Takes &T, SCEVExpander &Expander,
                         IRBuilder<> &B) {
  auto Expand = [&](const SCEV *S) {
    return Expander.expandCodeFor(S, nullptr, B.GetInsertPoint());
  };
  Value *Start = B.CreatePtrToInt(
      B.CreateAddrSpaceCast(Expand(T.Cursor->getStart()), T.Generic),
      B.getInt64Ty());
  Start = B.CreateAdd(Start, B.getInt(T.Ahead));
  Value *Room = B.CreateUDiv(B.CreateSub(T.End, Start), B.getInt64(T.Size));
  Value *Stride = B.CreateBinaryIntrinsic(
      Intrinsic::umax, B.CreateFreeze(Expand(T.Stride)), B.getInt64(1));
  Value *Spare = B.CreateSub(B.CreateSub(Room, T.Limit), B.getInt64(1));
  Value *Rounds = B.CreateAdd(B.CreateUDiv(Spare, Stride), B.getInt64(1));
  Value *Any = B.CreateICmpULT(T.Limit, Room);
  return B.CreateFreeze(B.CreateSelect(Any, Rounds, B.getInt64(0)));
}

bool countTakes(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  bool Changed = false;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    BasicBlock *Entry = L->getLoopPredecessor();
    if (!L->isInnermost() || !Entry || !L->getLatchCmpInst() || isFallback(L))
      continue;
    auto &Latch = *cast<BranchInst>(L->getLoopLatch()->getTerminator());
    std::optional<Comparison> GoesOn =
        asLess(Latch.getCondition(), Latch.getSuccessor(0) == L->getHeader());
    std::optional<Takes> T = findTakes(*GoesOn, *L, SE);
    SCEVExpander Expander(SE, "takes", /*PreserveLCSSA=*/false);
    if (!T ||
        !Expander.isSafeToExpandAt(T->Cursor->getStart(),
                                   Entry->getTerminator()) ||
        !Expander.isSafeToExpandAt(T->Stride, Entry->getTerminator()))
      continue;
    if (!L->getLoopPreheader())
      InsertPreheaderForLoop(L, &FAM.getResult<DominatorTreeAnalysis>(F),
                             &Loops, nullptr, /*PreserveLCSSA=*/false);
    IRBuilder<> B(L->getLoopPreheader()->getTerminator());
    Expander.disableCanonicalMode();
    countDown(*L, emitRounds(*T, Expander, B));
    SE.forgetLoop(L);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

// `step_by` over a slice or a `zip` goes on while more elements are left than
// it skips. Scalar evolution cannot count such a loop, so it would not be
// unrolled. This divides once, before the loop, and counts down.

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
  Type *Generic; ///< The type of a pointer when it is subtracted, or null.
  uint64_t Size;
  const SCEV *Stride; ///< In units of Size.
  APInt Ahead;
  bool Saturates = false; ///< The cursor may start beyond the end.
};

} // namespace

static std::optional<Takes> findTakes(const Comparison &GoesOn, const Loop &L,
                                      ScalarEvolution &SE) {
  Takes T{GoesOn.Left, nullptr, nullptr, nullptr, 1, nullptr, APInt(64, 0)};
  Value *Bytes = nullptr, *Place = nullptr;
  if (uint64_t Shift = 0;
      match(GoesOn.Right, m_LShr(m_Value(Bytes), m_ConstantInt(Shift))))
    T.Size <<= Shift % 64;
  else if (!match(GoesOn.Right, m_UDiv(m_Value(Bytes), m_ConstantInt(T.Size))))
    Bytes = GoesOn.Right;
  if (GoesOn.Predicate != CmpInst::ICMP_ULT || !L.isLoopInvariant(T.Limit) ||
      !Bytes->getType()->isIntegerTy(64) ||
      !match(Bytes, m_CombineOr(m_NUWSub(m_Value(T.End), m_Value(Place)),
                                m_Intrinsic<Intrinsic::usub_sat>(
                                    m_Value(T.End), m_Value(Place)))) ||
      !L.isLoopInvariant(T.End))
    return std::nullopt;
  T.Saturates = !isa<BinaryOperator>(Bytes);
  if (auto *Number = dyn_cast<PtrToIntInst>(Place)) {
    T.Generic = Number->getSrcTy();
    if (SE.getEffectiveSCEVType(T.Generic) != Bytes->getType())
      return std::nullopt;
    Place = Number->getPointerOperand()->stripAndAccumulateConstantOffsets(
        SE.getDataLayout(), T.Ahead, /*AllowNonInbounds=*/true);
  }
  T.Cursor = dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Place));
  if (!T.Cursor || T.Cursor->getLoop() != &L ||
      SE.getEffectiveSCEVType(Place->getType()) != Bytes->getType())
    return std::nullopt;

  // The cursor never passes the end: either the test shows that, or `nuw` does.
  const SCEV *Step = T.Cursor->getStepRecurrence(SE);
  const auto *Fixed = dyn_cast<SCEVConstant>(Step);
  T.Stride =
      Fixed && !T.Saturates && T.Size == 1 && Fixed->getAPInt().isIntN(32)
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
  Value *Start = Expand(T.Cursor->getStart());
  if (T.Generic)
    Start = B.CreatePtrToInt(B.CreateAddrSpaceCast(Start, T.Generic),
                             B.getInt64Ty());
  Start = B.CreateAdd(Start, B.getInt(T.Ahead));
  Value *Bytes =
      T.Saturates ? B.CreateBinaryIntrinsic(Intrinsic::usub_sat, T.End, Start)
                  : B.CreateSub(T.End, Start);
  Value *Room = B.CreateUDiv(Bytes, B.getInt64(T.Size));
  Value *Stride = B.CreateBinaryIntrinsic(
      Intrinsic::umax, B.CreateFreeze(Expand(T.Stride)), B.getInt64(1));
  Value *Spare = B.CreateSub(B.CreateSub(Room, T.Limit), B.getInt64(1));
  Value *Rounds = B.CreateAdd(B.CreateUDiv(Spare, Stride), B.getInt64(1));
  Value *Any = B.CreateICmpULT(T.Limit, Room);
  return B.CreateFreeze(B.CreateSelect(Any, Rounds, B.getInt64(0)));
}

static bool countExit(BasicBlock &BB, Loop &L, FunctionAnalysisManager &FAM) {
  Function &F = *BB.getParent();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto *Exit = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Exit || !L.isLoopExiting(&BB) || !DT.dominates(&BB, L.getLoopLatch()))
    return false;
  std::optional<Comparison> GoesOn =
      asLess(Exit->getCondition(), L.contains(Exit->getSuccessor(0)));
  std::optional<Takes> T = GoesOn ? findTakes(*GoesOn, L, SE) : std::nullopt;
  SCEVExpander Expander(SE, "takes", /*PreserveLCSSA=*/false);
  Instruction *Entry = L.getLoopPredecessor()->getTerminator();
  if (!T || !Expander.isSafeToExpandAt(T->Cursor->getStart(), Entry) ||
      !Expander.isSafeToExpandAt(T->Stride, Entry))
    return false;
  if (!L.getLoopPreheader())
    InsertPreheaderForLoop(&L, &DT, &FAM.getResult<LoopAnalysis>(F), nullptr,
                           /*PreserveLCSSA=*/false);
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  Expander.disableCanonicalMode();
  countDown(L, BB, emitRounds(*T, Expander, B));
  SE.forgetLoop(&L);
  return true;
}

bool countTakes(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->isInnermost() && L->getLoopPredecessor() && L->getLoopLatch() &&
        !isFallback(L))
      for (BasicBlock *BB : L->blocks())
        Changed |= countExit(*BB, *L, FAM);
  return Changed;
}

} // namespace ptxforge

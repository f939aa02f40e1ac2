// Scalar evolution will not count `while i < n { i += stride }`, since i might
// wrap, nor a pointer that might step over its end. But neither can happen
// before the end is near, and a lower bound is often all that is needed.

#include "passes/loops/ExitBounds.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Scev.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {

static std::optional<ExitBound> boundOf(BranchInst &Exit, const Loop &L,
                                        ScalarEvolution &SE) {
  ExitBound Bound{Exit.getParent()};
  const SCEV *Count = SE.getExitCount(&L, Bound.Exiting);
  if (!isa<SCEVCouldNotCompute>(Count) && !divides(Count)) {
    Bound.Count = Count;
    return Bound;
  }
  std::optional<Comparison> GoesOn =
      asLess(Exit.getCondition(), L.contains(Exit.getSuccessor(0)));
  if (!GoesOn || GoesOn->Predicate == CmpInst::ICMP_EQ)
    return std::nullopt;
  Bound.Is = GoesOn->Predicate;
  Bound.Low = SE.getSCEV(GoesOn->Left);
  Bound.High = SE.getSCEV(GoesOn->Right);
  bool Falls = SE.isLoopInvariant(Bound.Low, &L);
  const SCEV *&Moves = Falls ? Bound.High : Bound.Low;
  const auto *Steps = dyn_cast<SCEVAddRecExpr>(Moves);
  if (!Steps || Steps->getLoop() != &L)
    return std::nullopt;
  Moves = Steps->getStart();
  const SCEV *Step = Steps->getStepRecurrence(SE);
  if (Bound.Is == CmpInst::ICMP_NE && Falls != runsBackwards(Step)) {
    std::swap(Bound.Low, Bound.High);
    Falls = !Falls;
  }
  Bound.Stride = Falls ? SE.getNegativeSCEV(Step) : Step;
  return runsBackwards(Bound.Stride) ? std::nullopt : std::optional(Bound);
}

SmallVector<ExitBound, 2> findExitBounds(const Loop &L,
                                         FunctionAnalysisManager &FAM) {
  constexpr size_t MaxExits = 8;
  Function &F = *L.getHeader()->getParent();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  BasicBlock *Entry = L.getLoopPredecessor(), *Latch = L.getLoopLatch();
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  if (!Entry || !Latch || !isa<BranchInst>(Latch->getTerminator()) ||
      Exiting.size() > MaxExits)
    return {};
  SCEVExpander Expander(SE, "bound");
  auto IsKnownOnEntry = [&](const SCEV *S) {
    return !S || (SE.isLoopInvariant(S, &L) &&
                  SE.getTypeSizeInBits(S->getType()) <= 64 &&
                  Expander.isSafeToExpandAt(S, Entry->getTerminator()));
  };
  SmallVector<ExitBound, 2> Bounds;
  for (BasicBlock *BB : Exiting) {
    auto *Exit = dyn_cast<BranchInst>(BB->getTerminator());
    std::optional<ExitBound> Bound =
        Exit && FAM.getResult<DominatorTreeAnalysis>(F).dominates(BB, Latch)
            ? boundOf(*Exit, L, SE)
            : std::nullopt;
    if (!Bound || !all_of(std::array{Bound->Count, Bound->Low, Bound->High,
                                     Bound->Stride},
                          IsKnownOnEntry))
      return {};
    Bounds.push_back(*Bound);
  }
  return Bounds;
}

/// It may be poison if an earlier exit is taken at once.
static Value *emitNumber(const SCEV *S, ScalarEvolution &SE, IRBuilderBase &B) {
  Value *V =
      SCEVExpander(SE, "bound").expandCodeFor(S, nullptr, B.GetInsertPoint());
  return frozen(B, B.CreatePtrToInt(V, SE.getEffectiveSCEVType(V->getType())));
}

Value *emitPasses(const ExitBound &Bound, ScalarEvolution &SE,
                  IRBuilderBase &B) {
  if (Bound.Count)
    return B.CreateZExt(emitNumber(Bound.Count, SE, B), B.getInt64Ty());
  Value *Low = emitNumber(Bound.Low, SE, B),
        *High = emitNumber(Bound.High, SE, B);
  Value *One = ConstantInt::get(Low->getType(), 1);
  Value *Stride = B.CreateBinaryIntrinsic(Intrinsic::umax,
                                          emitNumber(Bound.Stride, SE, B), One);
  Value *Gap = B.CreateSub(High, Low);
  if (!CmpInst::isTrueWhenEqual(Bound.Is))
    Gap = B.CreateSub(Gap, One);
  // If this wraps, zero is a bound too.
  Value *Passes = B.CreateAdd(B.CreateUDiv(Gap, Stride), One);
  return B.CreateZExt(B.CreateSelect(B.CreateICmp(Bound.Is, Low, High), Passes,
                                     Constant::getNullValue(One->getType())),
                      B.getInt64Ty());
}

Value *emitIsFar(const ExitBound &Bound, ScalarEvolution &SE,
                 IRBuilderBase &B) {
  if (Bound.Count || isa<SCEVConstant>(Bound.Stride))
    return B.getTrue();
  Value *Low = emitNumber(Bound.Low, SE, B),
        *High = emitNumber(Bound.High, SE, B);
  Value *Starts = B.CreateICmp(Bound.Is, Low, High);
  Value *Gap = B.CreateSub(High, Low);
  return B.CreateAnd(Starts,
                     B.CreateICmpUGT(Gap, emitNumber(Bound.Stride, SE, B)));
}

} // namespace ptxforge

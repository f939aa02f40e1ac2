// Scalar evolution has a formula for a loop's count, but knows little of the
// values in it. This works the formula out on better ranges.

#include "passes/loops/LoopCounts.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"

using namespace llvm;

namespace ptxforge {

struct LoopCounts::Evaluator {
  ConstantRange of(const SCEV *S);
  ConstantRange ofParts(const SCEV *S);
  std::optional<ConstantRange> ofDifference(const SCEVAddExpr &Sum);
  std::optional<ConstantRange> ofCounter(const SCEVAddRecExpr &Counter);

  LoopCounts &Counts;
  ScalarEvolution &SE;
  const Loop &L;
  Ranges OnEntry;
  unsigned Budget = 32; ///< Expressions share operands, and may be huge.
};

bool LoopCounts::isBelowOnEntry(const Loop &L, const SCEV *Start,
                                const SCEV *End) {
  // Each question goes through all the branches above the loop.
  constexpr size_t MaxQuestions = 64;
  std::tuple Key(&L, Start, End);
  if (!Below.contains(Key) && Below.size() < MaxQuestions)
    Below[Key] = SE.isLoopEntryGuardedByCond(&L, CmpInst::ICMP_ULT, Start, End);
  return Below.lookup(Key);
}

/// `end - start - 1` does not wrap, if the loop is entered only when the start
/// is below the end.
std::optional<ConstantRange>
LoopCounts::Evaluator::ofDifference(const SCEVAddExpr &Sum) {
  const SCEV *End = SE.getZero(Sum.getType());
  for (const SCEV *Term : Sum.operands())
    if (!Term->isNonConstantNegative() && !isa<SCEVConstant>(Term))
      End = SE.getAddExpr(End, Term);
  if (End->isZero() || End == &Sum)
    return std::nullopt;
  const SCEV *Start =
      SE.getMinusSCEV(End, SE.getAddExpr(&Sum, SE.getOne(Sum.getType())));
  if (!Counts.isBelowOnEntry(L, Start, End))
    return std::nullopt;
  return ConstantRange::makeAllowedICmpRegion(CmpInst::ICMP_ULT, of(End));
}

/// That of an outer loop, as in `for j in 0..i`.
std::optional<ConstantRange>
LoopCounts::Evaluator::ofCounter(const SCEVAddRecExpr &Counter) {
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(Counter.getLoop());
  if (!Counter.isAffine() || Count->getSCEVType() == scCouldNotCompute ||
      Count->getType() != Counter.getType())
    return std::nullopt;
  ConstantRange Rounds =
      ConstantRange::makeAllowedICmpRegion(CmpInst::ICMP_ULE, of(Count));
  return of(Counter.getStart()).add(of(Counter.getOperand(1)).multiply(Rounds));
}

ConstantRange LoopCounts::Evaluator::ofParts(const SCEV *S) {
  unsigned Bits = SE.getTypeSizeInBits(S->getType());
  auto Fold = [&](auto Combine) {
    ConstantRange All = of(S->operands().front());
    for (const SCEV *Part : drop_begin(S->operands()))
      All = (All.*Combine)(of(Part));
    return All;
  };
  switch (S->getSCEVType()) {
  case scUnknown:
    return OnEntry(cast<SCEVUnknown>(S)->getValue());
  case scZeroExtend:
    return of(S->operands().front()).zeroExtend(Bits);
  case scSignExtend:
    return of(S->operands().front()).signExtend(Bits);
  case scTruncate:
    return of(S->operands().front()).truncate(Bits);
  case scAddExpr:
    if (ConstantRange Sum = Fold(&ConstantRange::add); Sum.isAllNonNegative())
      return Sum;
    return ofDifference(*cast<SCEVAddExpr>(S))
        .value_or(ConstantRange::getFull(Bits));
  case scAddRecExpr:
    return ofCounter(*cast<SCEVAddRecExpr>(S))
        .value_or(ConstantRange::getFull(Bits));
  case scMulExpr:
    return Fold(&ConstantRange::smul_fast);
  case scUDivExpr:
    return Fold(&ConstantRange::udiv);
  case scUMaxExpr:
    return Fold(&ConstantRange::umax);
  case scSMaxExpr:
    return Fold(&ConstantRange::smax);
  case scUMinExpr:
  case scSequentialUMinExpr:
    return Fold(&ConstantRange::umin);
  case scSMinExpr:
    return Fold(&ConstantRange::smin);
  default:
    return ConstantRange::getFull(Bits);
  }
}

ConstantRange LoopCounts::Evaluator::of(const SCEV *S) {
  ConstantRange Range = SE.getUnsignedRange(S);
  if (Budget == 0 || isa<SCEVConstant>(S) || !S->getType()->isIntegerTy())
    return Range;
  --Budget;
  return ofParts(S).intersectWith(Range, ConstantRange::Unsigned);
}

std::optional<uint64_t> LoopCounts::mostRounds(const Loop &L, Ranges OnEntry) {
  const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&L);
  if (isa<SCEVCouldNotCompute>(Count))
    return std::nullopt;
  return Evaluator{*this, SE, L, OnEntry}
      .of(Count)
      .getUnsignedMax()
      .tryZExtValue();
}

} // namespace ptxforge

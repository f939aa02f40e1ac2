#include "passes/utils/RangesAt.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ptxforge {

std::optional<ConstantRange>
rangeOfArithmetic(const Instruction &I,
                  function_ref<ConstantRange(unsigned)> Operand) {
  if (isa<SelectInst>(I))
    return Operand(1).unionWith(Operand(2));
  if (isa<MinMaxIntrinsic, SaturatingInst>(I))
    return ConstantRange::intrinsic(cast<IntrinsicInst>(I).getIntrinsicID(),
                                    {Operand(0), Operand(1)});
  const auto *Operation = dyn_cast<BinaryOperator>(&I);
  if (!Operation)
    return std::nullopt;
  if (const auto *Wraps = dyn_cast<OverflowingBinaryOperator>(&I))
    return Operand(0).overflowingBinaryOp(Operation->getOpcode(), Operand(1),
                                          Wraps->getNoWrapKind());
  return Operand(0).binaryOp(Operation->getOpcode(), Operand(1));
}

RangesAt::RangesAt(BasicBlock &BB, const DominatorTree &DT)
    : DL(BB.getDataLayout()), Facts(factsAt(BB, DT)) {}

ConstantRange RangesAt::rangeAnywhere(Value *V) const {
  return ConstantRange::fromKnownBits(computeKnownBits(V, DL),
                                      /*IsSigned=*/false);
}

ConstantRange RangesAt::resultOf(Value *V, unsigned Depth) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !Depth)
    return rangeAnywhere(V);
  auto Operand = [&](unsigned Index) {
    return of(I->getOperand(Index), Depth - 1);
  };
  if (isa<ZExtInst, SExtInst, TruncInst>(I))
    return Operand(0).castOp(cast<CastInst>(I)->getOpcode(),
                             I->getType()->getIntegerBitWidth());
  std::optional<ConstantRange> Range = rangeOfArithmetic(*I, Operand);
  return Range ? *Range : rangeAnywhere(V);
}

ConstantRange RangesAt::of(Value *V, unsigned Depth) {
  if (auto *Number = dyn_cast<ConstantInt>(V))
    return Number->getValue();
  if (auto Found = Known.find(V); Found != Known.end())
    return Found->second;
  ConstantRange Range = resultOf(V, Depth);
  for (auto [Is, Left, Right] : Facts)
    if (Left == V || Right == V)
      Range = Range.intersectWith(ConstantRange::makeAllowedICmpRegion(
          Left == V ? Is : CmpInst::getSwappedPredicate(Is),
          rangeAnywhere(Left == V ? Right : Left)));
  Known.insert_or_assign(V, Range);
  return Range;
}

} // namespace ptxforge

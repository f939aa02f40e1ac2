#include "passes/utils/ParamOrigin.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

bool isOnlyLoaded(Value &Pointer, function_ref<bool(Value &)> Ignored) {
  return all_of(finalUses(Pointer, Through::Choices), [&](const Use *U) {
    auto &I = *cast<Instruction>(U->getUser());
    return onlyReads(*U) || I.isLifetimeStartOrEnd() || I.isDroppable() ||
           (Ignored && Ignored(I));
  });
}

static std::optional<ParamOrigin> offsetBy(std::optional<ParamOrigin> Origin,
                                           uint64_t Bytes) {
  if (Origin)
    Origin->second += Bytes;
  return Origin;
}

std::optional<ParamOrigin> findParamOrigin(Value &V) {
  if (auto *Arg = dyn_cast<Argument>(&V))
    return Arg->hasByValAttr() ? std::nullopt
                               : std::optional(ParamOrigin(Arg, 0));
  auto *I = dyn_cast<Instruction>(&V);
  if (!I)
    return std::nullopt;
  const DataLayout &DL = I->getDataLayout();
  if (auto *Extract = dyn_cast<ExtractValueInst>(I)) {
    SmallVector<Value *> Path = {
        ConstantInt::get(I->getContext(), APInt(32, 0))};
    for (unsigned Index : Extract->indices())
      Path.push_back(ConstantInt::get(Path.front()->getType(), Index));
    Value &Whole = *Extract->getAggregateOperand();
    return offsetBy(findParamOrigin(Whole),
                    DL.getIndexedOffsetInType(Whole.getType(), Path));
  }
  if (auto *Load = dyn_cast<LoadInst>(I)) {
    APInt Offset(64, 0);
    auto *Arg = dyn_cast<Argument>(
        Load->getPointerOperand()->stripAndAccumulateConstantOffsets(
            DL, Offset, /*AllowNonInbounds=*/true));
    if (Arg && Arg->hasByValAttr() && isOnlyLoaded(*Arg))
      return ParamOrigin(Arg, Offset.getZExtValue());
    return std::nullopt;
  }
  if (auto *Cast = dyn_cast<CastInst>(I);
      isa<FreezeInst>(I) || (Cast && Cast->isNoopCast(DL)))
    return findParamOrigin(*I->getOperand(0));

  Value *Word = nullptr;
  uint64_t Shift = 0;
  if (!I->getType()->isIntegerTy() ||
      !(match(I, m_Trunc(m_LShr(m_Value(Word), m_ConstantInt(Shift)))) ||
        match(I, m_Trunc(m_Value(Word)))))
    return std::nullopt;
  unsigned Bits = I->getType()->getIntegerBitWidth();
  if (Shift % 8 || Bits % 8 ||
      Shift + Bits > Word->getType()->getIntegerBitWidth())
    return std::nullopt;
  return offsetBy(findParamOrigin(*Word), Shift / 8);
}

bool isSlice(Value &Array, Value &Length,
             function_ref<bool(Instruction &)> Counts) {
  Value *Word = Array.stripPointerCasts();
  std::optional<ParamOrigin> After = offsetBy(findParamOrigin(*Word), 8);
  if (!After || !Length.getType()->isIntegerTy(64) ||
      findParamOrigin(Length) != After)
    return false;
  if (auto *Cast = dyn_cast<IntToPtrInst>(Word))
    Word = Cast->getOperand(0);
  return any_of(Word->users(), [&](User *Test) {
    return match(Test, m_SpecificICmp(CmpInst::ICMP_NE, m_Value(), m_Zero())) &&
           any_of(Test->users(), [&](User *U) {
             return isa<AssumeInst>(U) && Counts(*cast<Instruction>(U));
           });
  });
}

MapVector<ParamOrigin, SmallVector<Value *, 1>>
findHostPointers(Function &Kernel) {
  assert(isKernel(Kernel) && "a device function may be passed any pointer");
  MapVector<ParamOrigin, SmallVector<Value *, 1>> Pointers;
  auto Consider = [&](Value &V) {
    if (V.getType() != PointerType::getUnqual(V.getContext()) || V.use_empty())
      return;
    // A parameter that is a plain integer may be any kind of address.
    if (std::optional<ParamOrigin> Origin = findParamOrigin(V);
        Origin && !Origin->first->getType()->isIntegerTy())
      Pointers[*Origin].push_back(&V);
  };
  for (Argument &Arg : Kernel.args())
    Consider(Arg);
  for (Instruction &I : instructions(Kernel))
    Consider(I);
  return Pointers;
}

} // namespace ptxforge

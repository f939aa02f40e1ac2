#include "passes/memory/LocalAccesses.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DataLayout.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptxforge {

static ConstantRange rangeAt(Value *V, Instruction &At,
                             FunctionAnalysisManager &FAM) {
  if (auto *Known = dyn_cast<ConstantInt>(V))
    return Known->getValue();
  return FAM.getResult<LazyValueAnalysis>(*At.getFunction())
      .getConstantRange(V, &At, /*UndefAllowed=*/false);
}

/// How far into \p Slot \p Pointer may be, given the checks that lead to \p At.
/// Empty if it is to another object, and nothing if that is not known.
static std::optional<ConstantRange> offsetsOf(Value *Pointer, Instruction &At,
                                              AllocaInst &Slot,
                                              FunctionAnalysisManager &FAM,
                                              unsigned Depth = 2) {
  constexpr unsigned MaxSteps = 64, MaxChoices = 8;
  unsigned Steps = 0;
  APInt Fixed(64, 0);
  SmallMapVector<Value *, APInt, 4> Scales;
  Value *Base = Pointer->stripPointerCasts();
  while (auto *Step = dyn_cast<GEPOperator>(Base)) {
    // Code that cannot be reached may step in a circle.
    if (++Steps > MaxSteps ||
        !Step->collectOffset(At.getDataLayout(), 64, Scales, Fixed))
      return std::nullopt;
    Base = Step->getPointerOperand()->stripPointerCasts();
  }
  ConstantRange Offsets(Fixed);
  for (auto &[Index, Scale] : Scales)
    Offsets =
        Offsets.add(rangeAt(Index, At, FAM).sextOrTrunc(64).multiply(Scale));
  if (Base == &Slot)
    return Offsets;

  // An iterator's pointer.
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(*At.getFunction());
  const SCEV *Address = SE.getSCEV(Base);
  if (SE.getPointerBase(Address) == SE.getSCEV(&Slot))
    return Offsets.add(SE.getUnsignedRange(SE.removePointerBase(Address)));

  // A choice of pointers, as `chain` makes.
  ConstantRange Either = ConstantRange::getEmpty(64);
  auto *Choice = dyn_cast<Instruction>(Base);
  if (!isa_and_nonnull<PHINode, SelectInst>(Choice))
    return Either;
  if (Depth == 0 || Choice->getNumOperands() > MaxChoices)
    return std::nullopt;
  for (Use &U : drop_begin(Choice->operands(), isa<SelectInst>(Choice))) {
    std::optional<ConstantRange> One =
        offsetsOf(U, *placeOf(U), Slot, FAM, Depth - 1);
    if (!One)
      return std::nullopt;
    Either = Either.unionWith(*One);
  }
  return Offsets.add(Either);
}

/// How many bytes are accessed through \p Pointer, if that is all it is for.
static std::optional<ConstantRange> lengthsOf(Use &Pointer,
                                              FunctionAnalysisManager &FAM) {
  auto &I = *cast<Instruction>(Pointer.getUser());
  if (I.isVolatile() || I.isAtomic())
    return std::nullopt;
  if (auto *Copy = dyn_cast<MemIntrinsic>(&I))
    return rangeAt(Copy->getLength(), I, FAM).zextOrTrunc(64);
  if (isa<LoadInst>(I) || (isa<StoreInst>(I) && Pointer.getOperandNo() == 1))
    return APInt(64, I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
  return std::nullopt;
}

static SmallVector<LocalAccess> accessesOf(AllocaInst &Slot,
                                           FunctionAnalysisManager &FAM) {
  uint64_t Size = *Slot.getAllocationSize(Slot.getDataLayout());
  ConstantRange Inside = ConstantRange::getNonEmpty({64, 0}, {64, Size});
  SmallVector<LocalAccess> All;
  for (Use *U : finalUses(Slot, Through::Choices)) {
    auto &I = *cast<Instruction>(U->getUser());
    if (isa<ICmpInst, LifetimeIntrinsic>(I) || I.isDroppable())
      continue;
    std::optional<ConstantRange> Lengths = lengthsOf(*U, FAM);
    std::optional<ConstantRange> Offsets =
        Lengths ? offsetsOf(*U, I, Slot, FAM) : std::nullopt;
    if (!Offsets)
      return {};
    ConstantRange Valid =
        Offsets->intersectWith(Inside, ConstantRange::Unsigned);
    if (Valid.isEmptySet())
      Valid = Inside;
    uint64_t Begin = Valid.getUnsignedMin().getLimitedValue(Size),
             End = Valid.getUnsignedMax().getLimitedValue(Size) +
                   Lengths->getUnsignedMax().getLimitedValue(Size);
    bool IsChoice = getUnderlyingObject(*U, /*MaxLookup=*/0) != &Slot;
    All.push_back({U, Begin, std::min(End, Size),
                   Offsets->isSingleElement() && Lengths->isSingleElement() &&
                       *Offsets == Valid && End <= Size && !IsChoice});
  }
  return All;
}

SmallVector<IndexedLocal, 0> findIndexedLocals(Function &F,
                                               FunctionAnalysisManager &FAM) {
  SmallVector<IndexedLocal, 0> Found;
  for (Instruction &I : F.front()) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot || !Slot->isStaticAlloca())
      continue;
    SmallVector<LocalAccess> Accesses = accessesOf(*Slot, FAM);
    if (!all_of(Accesses, std::mem_fn(&LocalAccess::IsFixed)))
      Found.push_back({Slot, std::move(Accesses)});
  }
  return Found;
}

} // namespace ptxforge

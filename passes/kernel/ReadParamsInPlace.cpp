// rustc passes a struct to a kernel as an array of integers, and stores it to
// the stack if the code indexes into it: every thread copies it to local
// memory. If that copy is only read, the parameter becomes `byval`, which has
// the same layout, and is read where it lies.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/PointerUses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {
namespace {
/// A stack slot whose written bytes are those of a parameter from an offset on.
struct Copy {
  AllocaInst *Slot;
  ParamOrigin Source;
  SmallVector<StoreInst *> Stores;
};
} // namespace

static std::optional<Copy> asCopy(AllocaInst &Slot) {
  const DataLayout &DL = Slot.getDataLayout();
  Copy Found{&Slot, {}, {}};
  auto CopiesParam = [&](Value &User) {
    auto *Store = dyn_cast<StoreInst>(&User);
    APInt Offset(64, 0);
    if (!Store || !Store->isSimple() ||
        Store->getPointerOperand()->stripAndAccumulateConstantOffsets(
            DL, Offset, /*AllowNonInbounds=*/true) != &Slot)
      return false;
    std::optional<ParamOrigin> From =
        findParamOrigin(*Store->getValueOperand());
    if (!From || !From->first->getType()->isAggregateType() ||
        Offset.ugt(From->second))
      return false;
    From->second -= Offset.getZExtValue();
    Found.Stores.push_back(Store);
    return std::exchange(Found.Source, *From) == *From ||
           Found.Stores.size() == 1;
  };
  std::optional<TypeSize> Size = Slot.getAllocationSize(DL);
  if (!Size || !isOnlyLoaded(Slot, CopiesParam) || Found.Stores.empty())
    return std::nullopt;
  Type *Param = Found.Source.first->getType();
  if (Found.Source.second + *Size > DL.getTypeAllocSize(Param))
    return std::nullopt;
  return Found;
}

/// Loads may have relied on the slot's alignment, which can be greater.
static void limitAlignment(AllocaInst &Slot, Align Limit) {
  for (const Use *Access : finalUses(Slot, Through::Choices)) {
    User *U = Access->getUser();
    if (auto *Load = dyn_cast<LoadInst>(U))
      Load->setAlignment(std::min(Load->getAlign(), Limit));
    else if (auto *Move = dyn_cast<MemTransferInst>(U))
      Move->setSourceAlignment(
          std::min(Move->getSourceAlign().valueOrOne(), Limit));
  }
}

static void readInPlace(const Copy &C, Argument &ByVal) {
  for (StoreInst *Store : C.Stores)
    Store->eraseFromParent();
  for (User *U : make_early_inc_range(C.Slot->users()))
    if (cast<Instruction>(U)->isLifetimeStartOrEnd())
      cast<Instruction>(U)->eraseFromParent();
  C.Slot->dropDroppableUses();
  limitAlignment(*C.Slot, commonAlignment(ByVal.getParamAlign().valueOrOne(),
                                          C.Source.second));
  IRBuilder<> B(C.Slot);
  replaceAndErase(*C.Slot,
                  B.CreateInBoundsPtrAdd(&ByVal, B.getInt64(C.Source.second)));
}

/// Makes the uses of \p Old, an aggregate, load only the parts that they take.
static void loadParts(Argument &Old, Argument &ByVal) {
  for (Use &U : make_early_inc_range(Old.uses())) {
    auto *Extract = dyn_cast<ExtractValueInst>(U.getUser());
    IRBuilder<> B(&*ByVal.getParent()->front().getFirstInsertionPt());
    if (!Extract) {
      U.set(B.CreateLoad(Old.getType(), &ByVal));
      continue;
    }
    uint64_t Offset = findParamOrigin(*Extract)->second;
    B.SetInsertPoint(Extract);
    replaceAndErase(
        *Extract,
        B.CreateAlignedLoad(
            Extract->getType(),
            B.CreateInBoundsPtrAdd(&ByVal, B.getInt64(Offset)),
            commonAlignment(ByVal.getParamAlign().valueOrOne(), Offset)));
  }
}

static void rewrite(Function &Old, ArrayRef<Copy> Copies) {
  SmallVector<unsigned> Numbers;
  for (const Copy &C : Copies)
    Numbers.push_back(C.Source.first->getArgNo());
  makeByVal(Old, Numbers, [&](Argument &From, Argument &To) {
    To.addAttr(Attribute::getWithAlignment(
        To.getContext(),
        From.getParamStackAlign().value_or(
            Old.getDataLayout().getABITypeAlign(From.getType()))));
    for (const Copy &C : Copies)
      if (C.Source.first == &From)
        readInPlace(C, To);
    loadParts(From, To);
  });
}

bool readParamsInPlace(Module &M) {
  bool Changed = false;
  for (Function &F : make_early_inc_range(M)) {
    if (!isKernel(F) || F.isDeclaration() || F.hasOptNone())
      continue;
    SmallVector<Copy> Copies;
    for (Instruction &I : F.front())
      if (auto *Slot = dyn_cast<AllocaInst>(&I))
        if (std::optional<Copy> Found = asCopy(*Slot))
          Copies.push_back(*Found);
    if (!Copies.empty())
      rewrite(F, Copies);
    Changed |= !Copies.empty();
  }
  return Changed;
}

} // namespace ptxforge

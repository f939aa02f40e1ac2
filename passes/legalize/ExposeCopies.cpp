// The backend makes copies of its own, a byte at a time: of a wide value that
// is loaded only to be stored, and of a kernel's parameter that is written or
// whose address escapes. These become calls of llvm.memcpy and its kin, for
// expand-copies, and a parameter that is read as volatile is copied too. A call
// also takes the place of the store of a wide constant that repeats one byte,
// which would take an instruction for each element.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static AllocaInst *addSlot(Function &F, uint64_t Size, Align Alignment) {
  IRBuilder<> B(&F.front(), F.front().begin());
  AllocaInst *Slot = B.CreateAlloca(ArrayType::get(B.getInt8Ty(), Size));
  Slot->setAlignment(Alignment);
  return Slot;
}

static bool isOnlyStored(const Instruction &I) {
  return isWideLoad(I) && !I.isAtomic() && !I.use_empty() &&
         all_of(I.users(), [](const User *U) {
           return isa<StoreInst>(U) && !cast<StoreInst>(U)->isAtomic();
         });
}

/// Whether a load of at most a few instructions before could as well be made at
/// \p Store.
static bool followsClosely(const LoadInst &Load, const StoreInst &Store) {
  constexpr unsigned MostBetween = 32;
  const Instruction *I = Load.getNextNode();
  for (unsigned Count = 0; I && Count < MostBetween && !I->mayHaveSideEffects();
       ++Count)
    I = I->getNextNode();
  return I == &Store;
}

static void exposeLoad(LoadInst &Load) {
  uint64_t Size = Load.getDataLayout().getTypeStoreSize(Load.getType());
  Value *From = Load.getPointerOperand();
  Align FromAlign = Load.getAlign();
  auto *First = cast<StoreInst>(Load.user_back());
  // Otherwise the value waits on the stack, and the backend gives it registers
  // if it is small enough to be copied without a loop.
  if (!Load.hasOneUse() || !followsClosely(Load, *First) ||
      Load.isVolatile() != First->isVolatile()) {
    AllocaInst *Slot = addSlot(*Load.getFunction(), Size, Align(16));
    IRBuilder<>(&Load).CreateMemCpy(Slot, Slot->getAlign(), From, FromAlign,
                                    Size, Load.isVolatile());
    From = Slot;
    FromAlign = Slot->getAlign();
  }
  for (User *U : make_early_inc_range(Load.users())) {
    auto *Store = cast<StoreInst>(U);
    IRBuilder<>(Store).CreateMemMove(Store->getPointerOperand(),
                                     Store->getAlign(), From, FromAlign, Size,
                                     Store->isVolatile());
    Store->eraseFromParent();
  }
  Load.eraseFromParent();
}

static void exposeFill(StoreInst &Store) {
  const DataLayout &DL = Store.getDataLayout();
  Value *Stored = Store.getValueOperand();
  uint64_t Size = DL.getTypeStoreSize(Stored->getType()).getKnownMinValue();
  if (Size < BackendLoopBytes || !isa<Constant>(Stored) || Store.isAtomic())
    return;
  if (Value *Byte = isBytewiseValue(Stored, DL)) {
    IRBuilder<>(&Store).CreateMemSet(Store.getPointerOperand(), Byte, Size,
                                     Store.getAlign(), Store.isVolatile());
    Store.eraseFromParent();
  }
}

static bool needsCopy(Argument &Param, uint64_t Size) {
  SmallVector<Use *> Uses = finalUses(Param, Through::Choices);
  // The backend would write ld.volatile.param, which PTX does not have.
  if (any_of(Uses, [](const Use *U) {
        return cast<Instruction>(U->getUser())->isVolatile();
      }))
    return true;
  // Where the address of a constant parameter can be taken, none is copied.
  const Function &F = *Param.getParent();
  return isKernel(F) && Size >= BackendLoopBytes && !Param.onlyReadsMemory() &&
         !F.getAttributes().hasParamAttr(Param.getArgNo(),
                                         "nvvm.grid_constant") &&
         !all_of(Uses, [](const Use *U) { return onlyReads(*U); });
}

static void exposeParamCopy(Argument &Param) {
  Function &F = *Param.getParent();
  uint64_t Size = F.getDataLayout().getTypeAllocSize(Param.getParamByValType());
  if (!needsCopy(Param, Size))
    return;
  Align Alignment = Param.getParamAlign().value_or(
      F.getDataLayout().getABITypeAlign(Param.getParamByValType()));
  AllocaInst *Slot = addSlot(F, Size, std::max(Alignment, Align(16)));
  Param.replaceAllUsesWith(Slot);
  IRBuilder<>(&*F.front().getFirstNonPHIOrDbgOrAlloca())
      .CreateMemCpy(Slot, Slot->getAlign(), &Param, Alignment, Size);
}

void exposeCopies(Module &M, PassContext &) {
  for (Instruction *Load : findInstructions(M, isOnlyStored))
    exposeLoad(cast<LoadInst>(*Load));
  for (Instruction *Store : findInstructions(M, IsaPred<StoreInst>))
    exposeFill(cast<StoreInst>(*Store));
  for (Function &F : M)
    if (!F.isDeclaration())
      for (Argument &Param : F.args())
        if (Param.hasByValAttr())
          exposeParamCopy(Param);
}

} // namespace ptxforge

// Registers cannot be indexed, so an array whose index is not constant lives in
// local memory, and every store to it goes through to the L2 cache. For a very
// short array it is cheaper to hold all the elements, and to select among them.

#include "passes/Passes.h"
#include "passes/memory/LocalAccesses.h"
#include "passes/utils/Checks.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

/// A load takes two instructions for each element, and a store holds the old
/// values and the new at once.
static constexpr uint64_t MaxLoadChoices = 8, MaxStoreChoices = 4;
/// Where its loop reads all elements anyway, as of a sliding window, a store
/// costs no more than those loads did. ptxas would do this too, but not in a
/// kernel that makes a call, as for a panic.
static constexpr uint64_t MaxWindow = 16;

using LoadsByLoop = DenseMap<const Loop *, uint64_t>;

/// The steps from \p Slot to \p Pointer, if it is made by nothing else.
static std::optional<SmallVector<GEPOperator *>> stepsTo(Value *Pointer,
                                                         AllocaInst &Slot) {
  SmallVector<GEPOperator *> Steps;
  while (auto *Step = dyn_cast<GEPOperator>(Pointer->stripPointerCasts())) {
    Steps.push_back(Step);
    Pointer = Step->getPointerOperand();
  }
  if (Pointer->stripPointerCasts() != &Slot)
    return std::nullopt;
  return Steps;
}

static uint64_t bytesOf(const Instruction &Access) {
  return Access.getDataLayout().getTypeStoreSize(getLoadStoreType(&Access));
}

static bool canSelect(const LocalAccess &A, AllocaInst &Slot, LoopInfo &Loops,
                      const LoadsByLoop &FixedLoads) {
  auto &I = *cast<Instruction>(A.Pointer->getUser());
  if (!isa<LoadInst, StoreInst>(I) || !stepsTo(*A.Pointer, Slot))
    return false;
  // A pragma that keeps a loop rolled asks for small code, and few registers.
  Loop *L = Loops.getLoopFor(I.getParent());
  if (L && !isFallback(L) && hasUnrollTransformation(L) & TM_Disable)
    return false;
  uint64_t MaxChoices =
      isa<LoadInst>(I)
          ? MaxLoadChoices
          : std::clamp(FixedLoads.lookup(L), MaxStoreChoices, MaxWindow);
  // Aligned, the access is to a whole element.
  uint64_t Bytes = bytesOf(I);
  return isPowerOf2_64(Bytes) && Bytes <= 8 &&
         std::min(getLoadStoreAlignment(&I), Slot.getAlign()) >= Bytes &&
         (A.End - A.Begin) / Bytes <= MaxChoices;
}

static void selectElement(const LocalAccess &A, AllocaInst &Slot) {
  auto &I = *cast<Instruction>(A.Pointer->getUser());
  IRBuilder<> B(&I);
  // Without its constant, the offset is the same for arrays side by side.
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Fixed(64, 0);
  SmallVector<GEPOperator *> Steps = *stepsTo(*A.Pointer, Slot);
  for (GEPOperator *Step : Steps)
    Step->collectOffset(I.getDataLayout(), 64, Indices, Fixed);
  Value *Offset = B.getInt32(0);
  for (auto &[Index, Scale] : Indices) {
    Value *Short = B.CreateSExtOrTrunc(Index, B.getInt32Ty());
    Offset = B.CreateAdd(B.CreateMul(Short, B.getInt(Scale.trunc(32))), Offset);
  }

  Align Bytes(bytesOf(I));
  Value *Chosen = nullptr;
  for (uint64_t At = alignTo(A.Begin, Bytes); At + Bytes.value() <= A.End;
       At += Bytes.value()) {
    Value *Place = B.CreateInBoundsPtrAdd(&Slot, B.getInt64(At));
    Value *Held = B.CreateAlignedLoad(getLoadStoreType(&I), Place, Bytes);
    Value *IsHere = B.CreateICmpEQ(Offset, B.getInt((At - Fixed).trunc(32)));
    if (isa<StoreInst>(I))
      B.CreateAlignedStore(B.CreateSelect(IsHere, I.getOperand(0), Held), Place,
                           Bytes);
    else
      Chosen = Chosen ? B.CreateSelect(IsHere, Held, Chosen) : Held;
  }
  if (isa<LoadInst>(I))
    I.replaceAllUsesWith(Chosen ? Chosen : PoisonValue::get(I.getType()));
  I.eraseFromParent();
}

bool selectElements(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (IndexedLocal &Local : findIndexedLocals(F, FAM)) {
    LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
    LoadsByLoop FixedLoads;
    for (const LocalAccess &A : Local.Accesses)
      if (auto *Load = dyn_cast<LoadInst>(A.Pointer->getUser());
          Load && A.IsFixed)
        if (Loop *L = Loops.getLoopFor(Load->getParent()))
          ++FixedLoads[L];
    erase_if(Local.Accesses, std::mem_fn(&LocalAccess::IsFixed));
    if (!all_of(Local.Accesses, [&](const LocalAccess &A) {
          return canSelect(A, *Local.Slot, Loops, FixedLoads);
        }))
      continue;
    for (const LocalAccess &A : Local.Accesses)
      selectElement(A, *Local.Slot);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

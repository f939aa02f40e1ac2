// In `bins[keys[i]] += x[i]`, a thread waits for the key, checks it, and only
// then asks for `x[i]`. So that load is lifted above the check.
//
// It must be safe there. An array read is: it had a check of its own, which has
// passed or been proved needless. That proof cannot rest on this check, if all
// that this says is that a number just loaded is below a bound that is not
// zero. But the number may be an enum's tag, which vouches for the fields
// beside it, so the address must not be made of what was read from the key's
// array.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/SmallPtrSet.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

static bool readsGlobalArray(const Value *V) {
  const auto *Load = dyn_cast<LoadInst>(V);
  return Load && isGlobalLoad(*Load) && Load->hasMetadata(ArrayReadTag);
}

/// The load that \p C waits for, if it says nothing of anything else.
static LoadInst *checkedKey(const Check &C) {
  if (C.Terms.size() != 1 || !C.traps() || !C.passed()->getSinglePredecessor())
    return nullptr;
  std::optional<Comparison> Form = asLess(C.Terms.front(), C.PassesOn);
  if (!Form || !CmpInst::isUnsigned(Form->Predicate) ||
      !isa<ConstantInt>(Form->Right))
    return nullptr;
  Value *Key = Form->Left;
  if (isa<ZExtInst, SExtInst>(Key))
    Key = cast<CastInst>(Key)->getOperand(0);
  auto *Load = dyn_cast<LoadInst>(Key);
  return Load && readsGlobalArray(Load) &&
                 Load->getParent() == C.Branch->getParent() &&
                 !cast<ConstantInt>(Form->Right)->isZero()
             ? Load
             : nullptr;
}

/// Whether \p Address may be made of a value from the same array as \p Key.
static bool comesFromArrayOf(Value *Address, const LoadInst &Key) {
  constexpr size_t MaxLooked = 64;
  const Value *Array = getUnderlyingObjectAggressive(Key.getPointerOperand());
  SmallSetVector<Value *, 16> Parts;
  Parts.insert(Address);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    auto *I = dyn_cast<Instruction>(Parts[Next]);
    // The key's own place was known before the check.
    if (!I || I == Key.getPointerOperand()->stripInBoundsConstantOffsets())
      continue;
    if (Parts.size() > MaxLooked)
      return true;
    if (!I->mayReadFromMemory()) {
      Parts.insert_range(I->operand_values());
      continue;
    }
    const Value *Other = isa<LoadInst>(I)
                             ? getUnderlyingObjectAggressive(I->getOperand(0))
                             : Array;
    if (Other == Array || isa<PHINode, SelectInst>(Other) ||
        isa<PHINode, SelectInst>(Array))
      return true;
  }
  return false;
}

static void liftAbove(Instruction &Branch, Instruction &I) {
  for (Value *Operand : I.operands())
    if (auto *Source = dyn_cast<Instruction>(Operand);
        Source && Source->getParent() == I.getParent())
      liftAbove(Branch, *Source);
  I.moveBefore(Branch.getIterator());
}

/// The backend and ptxas would sink a load again that only one side needs. So
/// the thread that is about to panic sleeps for its last bit.
static void useOnFailure(const Check &C, ArrayRef<Instruction *> Loads) {
  IRBuilder<> B(
      SplitBlockPredecessors(C.failed(), C.Branch->getParent(), ".lifted")
          ->getTerminator());
  for (Instruction *Load : Loads) {
    Type *Bits = B.getIntNTy(Load->getType()->getPrimitiveSizeInBits());
    Value *Word = B.CreateZExtOrTrunc(
        B.CreateBitCast(B.CreateFreeze(Load), Bits), B.getInt32Ty());
    B.CreateIntrinsic(Intrinsic::nvvm_nanosleep, B.CreateAnd(Word, 1));
  }
}

static bool liftOver(const Check &C, LoadInst &Key) {
  // Each load that is lifted takes registers for longer.
  constexpr size_t MaxLooked = 32, MaxLifted = 4;
  SmallPtrSet<const Value *, 16> Fixed = {&Key};
  auto UsesFixed = [&](Instruction &I) {
    return any_of(I.operands(), [&](Value *V) { return Fixed.contains(V); });
  };
  for (Instruction *I = Key.getNextNode(); I; I = I->getNextNode())
    if (UsesFixed(*I))
      Fixed.insert(I);

  SmallVector<Instruction *> Loads;
  for (auto [Index, I] : enumerate(*C.passed())) {
    if (Index == MaxLooked || Loads.size() == MaxLifted ||
        I.mayHaveSideEffects())
      break;
    if (readsGlobalArray(&I) && !UsesFixed(I) &&
        I.getType()->getPrimitiveSizeInBits() &&
        !comesFromArrayOf(I.getOperand(0), Key))
      Loads.push_back(&I);
    if (UsesFixed(I) || isa<PHINode, CallInst>(I) || I.mayReadFromMemory() ||
        !isSafeToSpeculativelyExecute(&I))
      Fixed.insert(&I);
  }
  if (Loads.empty())
    return false;
  for (Instruction *Load : Loads)
    liftAbove(*C.Branch, *Load);
  useOnFailure(C, Loads);
  return true;
}

bool liftLoads(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (BasicBlock &BB : F)
    if (std::optional<Check> C = findCheck(BB))
      if (LoadInst *Key = checkedKey(*C);
          Key && !isFallback(FAM.getResult<LoopAnalysis>(F).getLoopFor(&BB)))
        Changed |= liftOver(*C, *Key);
  return Changed;
}

} // namespace ptxforge

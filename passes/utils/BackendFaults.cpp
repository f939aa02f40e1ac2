#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/EquivalenceClasses.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

bool isWideLoad(const Instruction &I) {
  return isa<LoadInst>(I) &&
         I.getDataLayout().getTypeStoreSize(I.getType()).getKnownMinValue() >=
             BackendLoopBytes;
}

bool hasWideShiftCount(const Instruction &I) {
  // The backend may find an arithmetic shift to be a logical one.
  if (!I.isShift() || isa<Constant>(I.getOperand(1)))
    return false;
  for (const Value *Count = I.getOperand(1);;
       Count = cast<Instruction>(Count)->getOperand(0)) {
    if (Count->getType()->getScalarSizeInBits() > 32 &&
        computeKnownBits(Count, I.getDataLayout()).countMaxActiveBits() > 32)
      return true;
    if (!isa<TruncInst, ZExtInst, SExtInst>(Count))
      return false;
  }
}

bool isDoubleWordShift(const Instruction &I) {
  unsigned Bits = I.getType()->getScalarSizeInBits();
  return I.isShift() && Bits > 64 && Bits <= 128 &&
         !isa<Constant>(I.getOperand(1));
}

bool shiftsIntoSign(const Instruction &I) {
  if (I.getOpcode() != Instruction::Shl || !I.hasNoSignedWrap())
    return false;
  // The backend may find a count to be constant, or take a vector apart.
  return computeKnownBits(I.getOperand(1), I.getDataLayout())
      .getMaxValue()
      .uge(I.getType()->getScalarSizeInBits() - 1);
}

bool mayChooseWrongZero(const Instruction &I) {
  const auto *Select = dyn_cast<SelectInst>(&I);
  if (!Select || !I.getType()->isFPOrFPVectorTy() || I.hasNoSignedZeros() ||
      !isa<FCmpInst>(Select->getCondition()) ||
      !all_of(Select->getCondition()->users(), IsaPred<SelectInst>))
    return false;
  const Value *Left = nullptr, *Right = nullptr;
  SelectPatternResult Found = matchSelectPattern(&I, Left, Right);
  if (!is_contained({SPF_FMINNUM, SPF_FMAXNUM}, Found.Flavor) ||
      Found.NaNBehavior == SPNB_RETURNS_NAN || match(Left, m_NonZeroFP()) ||
      match(Right, m_NonZeroFP()))
    return false;
  // To PTX's min and max, -0 is less than +0.
  const Value *IfEqual =
      cast<FCmpInst>(Select->getCondition())->getPredicate() & CmpInst::FCMP_OEQ
          ? Select->getTrueValue()
          : Select->getFalseValue();
  return Found.Flavor == SPF_FMAXNUM ? !match(IfEqual, m_PosZeroFP())
                                     : !match(IfEqual, m_NegZeroFP());
}

static bool isGeneric(const Value &V) {
  return V.getType()->isPtrOrPtrVectorTy() &&
         V.getType()->getPointerAddressSpace() ==
             NVPTXAS::ADDRESS_SPACE_GENERIC;
}

/// A generic constant from which inference learns no address space.
static bool isBlank(const Value *V, Inference When) {
  if (!isa<Constant>(V) || !isGeneric(*V))
    return false;
  const auto *Variable = dyn_cast<GlobalVariable>(getUnderlyingObject(V));
  // The backend starts by moving generic variables to global memory.
  return !Variable || (When == Inference::InOptimizer && isGeneric(*Variable));
}

/// Whether inference learns from \p V of a space whose addresses differ from
/// generic ones. Those of global memory do not.
static bool revealsWindow(const Value *V) {
  if (const auto *Param = dyn_cast<Argument>(V))
    return Param->hasByValAttr();
  if (isa<Constant>(V))
    V = getUnderlyingObject(V);
  else if (isa<AddrSpaceCastInst>(V))
    V = cast<Instruction>(V)->getOperand(0);
  return isa<AllocaInst>(V) ||
         V->getType()->getPointerAddressSpace() > NVPTXAS::ADDRESS_SPACE_GLOBAL;
}

static bool joinsPointers(const Instruction &I) {
  return isa<PHINode, SelectInst, GetElementPtrInst, ICmpInst, BitCastInst,
             InsertElementInst, ExtractElementInst, ShuffleVectorInst>(I) ||
         intrinsicOf(I) == Intrinsic::ptrmask;
}

/// The generic pointers whose address space \p I passes on or compares.
static SmallVector<Value *, 2> joinedBy(Instruction &I) {
  SmallVector<Value *, 2> Joined;
  Value *Pointer = nullptr;
  if (joinsPointers(I))
    append_range(Joined, I.operand_values());
  else if (match(&I, m_IntToPtr(m_PtrToInt(m_Value(Pointer)))))
    Joined.push_back(Pointer);
  erase_if(Joined, [](Value *V) { return !isGeneric(*V); });
  return Joined;
}

/// A test of the address space, which an assumption may rest on.
static bool testsWindow(const Instruction &I) {
  return is_contained({Intrinsic::nvvm_isspacep_const,
                       Intrinsic::nvvm_isspacep_local,
                       Intrinsic::nvvm_isspacep_shared,
                       Intrinsic::nvvm_isspacep_shared_cluster},
                      intrinsicOf(I));
}

SmallVector<Use *> findExposedNulls(Function &F, Inference When) {
  SmallVector<Use *> Blanks;
  for (Instruction &I : instructions(F))
    if (joinsPointers(I))
      for (Use &U : I.operands())
        if (isBlank(U, When))
          Blanks.push_back(&U);
  if (Blanks.empty())
    return Blanks;

  // A web is made of the pointers that meet. Constants, frozen or not, are
  // shared by unrelated code, so they join nothing.
  EquivalenceClasses<const Value *> Webs;
  SmallVector<const Value *> Windows;
  // Those that are made from more than blank constants.
  SmallSetVector<const Value *, 16> Informed;
  for (Instruction &I : instructions(F)) {
    if (testsWindow(I))
      Windows.push_back(I.getOperand(0));
    for (Value *Pointer : joinedBy(I)) {
      bool IsShared =
          isa<Constant>(Pointer) || match(Pointer, m_Freeze(m_Constant()));
      Webs.unionSets(&I, IsShared ? &I : Pointer);
      if (revealsWindow(Pointer))
        Windows.push_back(&I);
      auto *Maker = dyn_cast<Instruction>(Pointer);
      if (Maker ? !joinsPointers(*Maker) : !isBlank(Pointer, When))
        Informed.insert(&I);
    }
  }
  for (size_t Next = 0; Next < Informed.size(); ++Next)
    for (const User *U : Informed[Next]->users())
      if (isGeneric(*Informed[Next]) && joinsPointers(*cast<Instruction>(U)))
        Informed.insert(U);

  auto WebsOf = [&](ArrayRef<const Value *> Members) {
    SmallPtrSet<const Value *, 8> Leaders;
    for (const Value *V : Members)
      Leaders.insert(Webs.getOrInsertLeaderValue(V));
    return Leaders;
  };
  auto WindowWebs = WebsOf(Windows);
  auto InformedWebs = WebsOf(Informed.getArrayRef());
  erase_if(Blanks, [&](Use *U) {
    const Value *Web = Webs.getLeaderValue(U->getUser());
    if (!Informed.contains(U->getUser()))
      return !InformedWebs.contains(Web);
    return !WindowWebs.contains(Web) || isa<UndefValue>(U->get());
  });
  return Blanks;
}

} // namespace ptxforge

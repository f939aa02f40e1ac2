#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/EquivalenceClasses.h"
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
  if (!I.isLogicalShift() || isa<Constant>(I.getOperand(1)))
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

bool shiftsIntoSign(const Instruction &I) {
  if (I.getOpcode() != Instruction::Shl || !I.hasNoSignedWrap())
    return false;
  // The backend may find a count to be constant, or take a vector apart.
  return computeKnownBits(I.getOperand(1), I.getDataLayout())
      .getMaxValue()
      .uge(I.getType()->getScalarSizeInBits() - 1);
}

static bool isGeneric(const Value &V) {
  return V.getType()->isPtrOrPtrVectorTy() &&
         V.getType()->getPointerAddressSpace() ==
             NVPTXAS::ADDRESS_SPACE_GENERIC;
}

static bool isFixedAddress(const Value *V) {
  return isa<Constant>(V) && isGeneric(*V) && !isa<UndefValue>(V) &&
         !isa<GlobalValue>(getUnderlyingObject(V));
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

SmallVector<Use *> findExposedNulls(Function &F) {
  SmallVector<Use *> Nulls;
  for (Instruction &I : instructions(F))
    if (joinsPointers(I))
      for (Use &U : I.operands())
        if (isFixedAddress(U))
          Nulls.push_back(&U);
  if (Nulls.empty())
    return Nulls;

  // Constants are shared by unrelated code, so they join nothing.
  EquivalenceClasses<const Value *> Webs;
  SmallVector<const Value *> Windows;
  for (Instruction &I : instructions(F)) {
    if (testsWindow(I))
      Windows.push_back(I.getOperand(0));
    for (Value *Pointer : joinedBy(I)) {
      Webs.unionSets(&I, isa<Constant>(Pointer) ? &I : Pointer);
      if (revealsWindow(Pointer))
        Windows.push_back(&I);
    }
  }
  SmallPtrSet<const Value *, 8> Exposed;
  for (const Value *V : Windows)
    Exposed.insert(Webs.getOrInsertLeaderValue(V));
  erase_if(Nulls, [&](Use *U) {
    return !Exposed.contains(Webs.getLeaderValue(U->getUser()));
  });
  return Nulls;
}

} // namespace ptxforge

// One index that is not constant keeps a whole struct in local memory: a
// stack's length beside its items, or all the state of an iterator beside its
// array. But the index has been checked, and so cannot reach the other fields.
// They move to a slot of their own, which SROA then puts into registers.
//
// So does a copy within one array, as `rotate_left` makes. That is cut into
// loads and stores.

#include "passes/Passes.h"
#include "passes/memory/CutCopies.h"
#include "passes/memory/LocalAccesses.h"
#include "llvm/ADT/AddressRanges.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/PassManager.h"

using namespace llvm;

namespace ptxforge {

/// A copy or a fill, unless it is within the one local.
static bool canCut(const LocalAccess &A, const IndexedLocal &Local) {
  User *Copy = A.Pointer->getUser();
  return A.IsFixed && isa<MemIntrinsic>(Copy) &&
         count_if(Local.Accesses, [&](const LocalAccess &Other) {
           return Other.Pointer->getUser() == Copy;
         }) == 1;
}

/// The bytes of \p A, in runs that are all in \p Staying or all outside it.
static SmallVector<AddressRange> cut(const LocalAccess &A,
                                     const AddressRanges &Staying) {
  SmallVector<AddressRange> Pieces;
  uint64_t From = A.Begin;
  for (const AddressRange &Range : Staying)
    for (uint64_t Edge : {Range.start(), Range.end()})
      if (From < Edge && Edge < A.End)
        Pieces.emplace_back(std::exchange(From, Edge), Edge);
  Pieces.emplace_back(From, A.End);
  return Pieces;
}

/// The bytes that an index may reach, and those that are accessed as one with
/// such a byte.
static AddressRanges findStaying(const IndexedLocal &Local) {
  AddressRanges Staying;
  for (const LocalAccess &A : Local.Accesses)
    if (!A.IsFixed)
      Staying.insert({A.Begin, A.End});
  for (bool Grew = true; std::exchange(Grew, false);) {
    for (const LocalAccess &A : Local.Accesses) {
      if (cut(A, Staying).size() > 1 && !canCut(A, Local)) {
        Staying.insert({A.Begin, A.End});
        Grew = true;
      }
    }
  }
  return Staying;
}

/// Puts before \p Whole the part of it that is \p Length bytes from \p Offset.
static MemIntrinsic *copyPart(MemIntrinsic &Whole, uint64_t Offset,
                              uint64_t Length) {
  auto *Part = cast<MemIntrinsic>(Whole.clone());
  Part->insertBefore(Whole.getIterator());
  Part->setAttributes({});
  Part->setAAMetadata(AAMDNodes());
  Part->setLength(Length);
  IRBuilder<> B(Part);
  for (Use &Argument : Part->args()) {
    if (!Argument->getType()->isPointerTy())
      continue;
    Argument = B.CreateInBoundsPtrAdd(Argument, B.getInt64(Offset));
    Align Before = Whole.getParamAlign(Argument.getOperandNo()).valueOrOne();
    Part->addParamAttr(Argument.getOperandNo(),
                       Attribute::getWithAlignment(
                           B.getContext(), commonAlignment(Before, Offset)));
  }
  return Part;
}

static bool split(const IndexedLocal &Local) {
  AddressRanges Staying = findStaying(Local);
  if (all_of(Local.Accesses, [&](const LocalAccess &A) {
        return Staying.contains(A.Begin) ||
               !isa<LoadInst, StoreInst>(A.Pointer->getUser());
      }))
    return false;

  Instruction *Fields = Local.Slot->clone();
  Fields->insertAfter(Local.Slot->getIterator());
  auto Move = [&](Use &Pointer, uint64_t Offset) {
    IRBuilder<> B(cast<Instruction>(Pointer.getUser()));
    Pointer = B.CreateAddrSpaceCast(
        B.CreateInBoundsPtrAdd(Fields, B.getInt64(Offset)), Pointer->getType());
  };
  for (const LocalAccess &A : Local.Accesses) {
    SmallVector<AddressRange> Pieces = cut(A, Staying);
    if (Pieces.size() == 1) {
      if (!Staying.contains(A.Begin))
        Move(*A.Pointer, A.Begin);
      continue;
    }
    auto &Whole = *cast<MemIntrinsic>(A.Pointer->getUser());
    for (const AddressRange &Piece : Pieces) {
      auto *Part = copyPart(Whole, Piece.start() - A.Begin, Piece.size());
      if (!Staying.contains(Piece.start()))
        Move(Part->getOperandUse(A.Pointer->getOperandNo()), Piece.start());
    }
    Whole.eraseFromParent();
  }
  return true;
}

static bool cutShift(MemMoveInst &Move) {
  auto BaseOf = [&](Value *Pointer) {
    int64_t Offset = 0;
    return GetPointerBaseWithConstantOffset(Pointer, Offset,
                                            Move.getDataLayout());
  };
  Value *Local = BaseOf(Move.getRawSource());
  return isa<AllocaInst>(Local) && Local == BaseOf(Move.getRawDest()) &&
         cutIntoWords(Move, Align(8));
}

bool splitLocals(Function &F, FunctionAnalysisManager &FAM) {
  // A copy that is cut may be in the list of another local too, so that one
  // waits for the next round.
  constexpr unsigned MaxRounds = 4;
  bool Cut = false;
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (auto *Move = dyn_cast<MemMoveInst>(&I))
      Cut |= cutShift(*Move);
  for (unsigned Round = 0; Round < MaxRounds; ++Round) {
    SmallVector<IndexedLocal, 0> Locals = findIndexedLocals(F, FAM);
    SmallPtrSet<const Use *, 8> Stale;
    bool Changed = false;
    for (const IndexedLocal &Local : Locals) {
      if (any_of(Local.Accesses, [&](const LocalAccess &A) {
            return Stale.contains(A.Pointer);
          }))
        continue;
      SmallVector<const Use *> Sides;
      for (const LocalAccess &A : Local.Accesses)
        if (auto *Copy = dyn_cast<MemTransferInst>(A.Pointer->getUser()))
          Sides.append({&Copy->getRawDestUse(), &Copy->getRawSourceUse()});
      if (split(Local)) {
        Stale.insert_range(Sides);
        Changed = true;
      }
    }
    if (!Changed)
      return Cut || Round != 0;
  }
  return true;
}

} // namespace ptxforge

// `self.last = mem::take(&mut self.open)` is a copy and a fill. In a loop, they
// would keep the whole record in memory. As loads and stores, they do not.

#include "passes/memory/CutCopies.h"
#include "passes/Passes.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

bool cutIntoWords(MemIntrinsic &Whole, Align Widest) {
  constexpr uint64_t MaxPieces = 64;
  auto *Length = dyn_cast<ConstantInt>(Whole.getLength());
  auto *Copy = dyn_cast<MemTransferInst>(&Whole);
  if (!Length || Whole.isVolatile() || (!Copy && !isa<MemSetInst>(Whole)))
    return false;
  const DataLayout &DL = Whole.getDataLayout();
  auto AlignmentOf = [&](unsigned Side) {
    return std::max(Whole.getParamAlign(Side).valueOrOne(),
                    getKnownAlignment(Whole.getArgOperand(Side), DL));
  };
  Align To = AlignmentOf(0), From = Copy ? AlignmentOf(1) : To;
  uint64_t Bytes =
      commonAlignment(std::min({Widest, To, From}), Length->getZExtValue())
          .value();
  if (Length->getZExtValue() / Bytes > MaxPieces)
    return false;

  IRBuilder<> B(&Whole);
  Type *Word = B.getIntNTy(8 * Bytes);
  SmallVector<Value *> Pieces;
  for (uint64_t At = 0; At < Length->getZExtValue(); At += Bytes)
    Pieces.push_back(
        Copy ? B.CreateAlignedLoad(
                   Word,
                   B.CreateInBoundsPtrAdd(Copy->getRawSource(), B.getInt64(At)),
                   commonAlignment(From, At))
             : B.CreateMul(B.CreateZExt(Whole.getArgOperand(1), Word),
                           B.getInt(APInt::getSplat(8 * Bytes, APInt(8, 1)))));
  for (auto [Index, Piece] : enumerate(Pieces))
    B.CreateAlignedStore(
        Piece,
        B.CreateInBoundsPtrAdd(Whole.getRawDest(), B.getInt64(Index * Bytes)),
        commonAlignment(To, Index * Bytes));
  Whole.eraseFromParent();
  return true;
}

bool cutCopies(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  using Place = std::pair<const Loop *, const Value *>;
  auto PlaceOf = [&](Instruction &I, Value *Pointer) {
    return Place(Loops.getLoopFor(I.getParent()),
                 Pointer->stripInBoundsConstantOffsets());
  };
  SmallDenseSet<Place> Written;
  SmallVector<MemIntrinsic *> Copies;
  for (Instruction &I : instructions(F)) {
    if (!isa<StoreInst, MemIntrinsic>(I))
      continue;
    auto [L, Record] = PlaceOf(I, I.getOperand(isa<StoreInst>(I)));
    if (L && L->isLoopInvariant(Record) &&
        !isa<AllocaInst>(getUnderlyingObject(Record)))
      Written.insert({L, Record});
    if (L && isa<MemIntrinsic>(I))
      Copies.push_back(cast<MemIntrinsic>(&I));
  }
  bool Changed = false;
  for (MemIntrinsic *Copy : Copies)
    if (any_of(Copy->args(), [&](Value *Side) {
          return Written.contains(PlaceOf(*Copy, Side));
        }))
      Changed |= cutIntoWords(*Copy, Align(4));
  return Changed;
}

} // namespace ptxforge

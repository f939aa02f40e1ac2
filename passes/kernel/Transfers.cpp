#include "passes/kernel/Transfers.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Scev.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

static SmallVector<Transfer, 2> transfersOf(Instruction &I) {
  if (I.isAtomic() || I.isVolatile())
    return {};
  if (isa<LoadInst, StoreInst>(I))
    return {{&I.getOperandUse(isa<StoreInst>(I)),
             I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)),
             getLoadStoreAlignment(&I)}};
  SmallVector<Transfer, 2> Sides;
  if (auto *Call = dyn_cast<MemIntrinsic>(&I))
    if (auto *Length = dyn_cast<ConstantInt>(Call->getLength()))
      for (unsigned Side : seq(isa<MemTransferInst>(I) ? 2U : 1U))
        Sides.push_back({&Call->getArgOperandUse(Side),
                         Length->getLimitedValue(UINT16_MAX),
                         Call->getParamAlign(Side).valueOrOne()});
  return Sides;
}

SmallVector<Neighbours, 0> findNeighbours(ArrayRef<BasicBlock *> Blocks) {
  SmallVector<Neighbours, 0> Found;
  DenseMap<std::tuple<BasicBlock *, Value *, unsigned>, size_t> Numbers;
  DenseMap<BasicBlock *, BasicBlock *> FirstOfRow;
  for (BasicBlock *BB : Blocks) {
    // merge-loads takes a load above a check, to its neighbour.
    BasicBlock *Above = BB->getSinglePredecessor();
    BasicBlock *First = Above && findCheck(*Above) && !isDeadEnd(*BB)
                            ? FirstOfRow.lookup_or(Above, BB)
                            : BB;
    FirstOfRow[BB] = First;
    for (Instruction &I : *BB) {
      for (Transfer T : transfersOf(I)) {
        Value *Record = GetPointerBaseWithConstantOffset(*T.Pointer, T.Offset,
                                                         I.getDataLayout());
        if (!isInt<32>(T.Offset))
          continue;
        auto [Number, IsNew] = Numbers.try_emplace(
            {isa<LoadInst>(I) ? First : BB, Record, I.mayWriteToMemory()},
            Found.size());
        if (IsNew)
          Found.push_back({BB, Record, {}, {}});
        Found[Number->second].All.push_back(T);
      }
    }
  }
  return Found;
}

static Align alignmentOf(const Transfer &T, Align Hoped, int64_t Skew) {
  return std::max(T.Known, commonAlignment(Hoped, uint64_t(Skew) + T.Offset));
}

/// About how many instructions the backend makes of \p All.
static uint64_t piecesOf(ArrayRef<Transfer> All, Align Hoped, int64_t Skew) {
  const Transfer &Widest = *max_element(All, [&](auto &A, auto &B) {
    return alignmentOf(A, Hoped, Skew) < alignmentOf(B, Hoped, Skew);
  });
  auto Width =
      int64_t(std::min(alignmentOf(Widest, Hoped, Skew), WidestAccess).value());
  SmallDenseSet<int64_t> Chunks;
  uint64_t Further = 0;
  for (const Transfer &T : All) {
    Chunks.insert(divideFloorSigned(T.Offset - Widest.Offset, Width));
    Further += (std::max<uint64_t>(T.Bytes, 1) - 1) / Width;
  }
  return Chunks.size() + Further;
}

bool lieClose(const Neighbours &N) {
  return any_of(N.All, [](auto &T) { return T.Bytes > T.Known.value(); }) ||
         any_of(zip(N.All, drop_begin(N.All)), [](auto Pair) {
           auto [A, B] = Pair;
           return A.Offset != B.Offset &&
                  uint64_t(std::abs(A.Offset - B.Offset)) <
                      WidestAccess.value();
         });
}

const SCEV *Neighbours::findSkew(ScalarEvolution &SE) {
  auto [Constant, Rest] = splitConstant(SE.getSCEV(Record), SE);
  Skew = cast<SCEVConstant>(Constant)->getAPInt().getSExtValue();
  return Rest;
}

uint64_t Neighbours::saved() const {
  uint64_t Now = piecesOf(All, Align(), 0), Then = piecesOf(All, Hoped, Skew);
  return 3 * Then > 2 * Now ? 0 : Now - Then;
}

void Neighbours::relyOnHope() const {
  for (const Transfer &T : All) {
    User *U = T.Pointer->getUser();
    Align Raised = alignmentOf(T, Hoped, Skew);
    if (isa<LoadInst, StoreInst>(U))
      setLoadStoreAlignment(U, Raised);
    else if (T.Pointer->getOperandNo() == 0)
      cast<MemIntrinsic>(U)->setDestAlignment(Raised);
    else
      cast<MemTransferInst>(U)->setSourceAlignment(Raised);
  }
}

} // namespace ptxforge

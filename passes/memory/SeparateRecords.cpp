// `out[i][k] = f(x[i][k])`, unrolled, is loads and stores in turn. The two
// might overlap, so each load waits for the store before it, and none can be
// joined. But they hardly ever do. A thread tests its few records, and if they
// lie apart runs a copy that loads first.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// The bytes that are accessed, from a pointer.
struct Extent {
  int64_t Begin = INT64_MAX, End = INT64_MIN;
};

/// The part of a block from its first store to global memory on.
struct Stretch {
  Instruction *First = nullptr;
  /// The loads that go first, after what their addresses are made of.
  SmallSetVector<Instruction *, 16> Early;
  SmallDenseMap<Value *, Extent> Read, Written;
  /// The pointers of a load and of a store that it passes.
  SmallSetVector<std::pair<Value *, Value *>, 4> Pairs;
  unsigned Passing = 0;
};

} // namespace

/// Adds \p Access to the extent of its record, and returns that.
static Value *note(Instruction &Access, SmallDenseMap<Value *, Extent> &To) {
  const DataLayout &DL = Access.getDataLayout();
  Value *Pointer = getLoadStorePointerOperand(&Access);
  int64_t Offset = 0;
  Value *Record = GetPointerBaseWithConstantOffset(Pointer, Offset, DL);
  if (!isInt<16>(Offset) || Record->getType() != Pointer->getType())
    std::tie(Record, Offset) = std::pair(Pointer, 0);
  auto &[Begin, End] = To[Record];
  Begin = std::min(Begin, Offset);
  End = std::max<int64_t>(
      End, Offset + DL.getTypeStoreSize(getLoadStoreType(&Access)));
  return Record;
}

/// Adds what \p V is made of to the early part, if it is mere arithmetic.
static bool bringForward(Value *V, Stretch &S, unsigned Depth = 6) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || I->getParent() != S.First->getParent() || I->comesBefore(S.First) ||
      (S.Early.contains(I) && !isa<LoadInst>(I)))
    return true;
  if (!Depth || I->mayReadFromMemory() || !isSafeToSpeculativelyExecute(I) ||
      !all_of(I->operands(), [&](Value *Operand) {
        return bringForward(Operand, S, Depth - 1);
      }))
    return false;
  S.Early.insert(I);
  return true;
}

static Stretch findStretch(BasicBlock &BB, FunctionAnalysisManager &FAM) {
  constexpr size_t MaxSize = 300, MaxLoads = 32;
  Stretch S;
  SmallVector<std::pair<Instruction *, Value *>> Writes;
  size_t Size = 0, Loads = 0;
  for (Instruction &I : drop_end(BB)) {
    if (!S.First && isa<StoreInst>(I) && isGlobalAccess(I))
      S.First = &I;
    if (!S.First)
      continue;
    if (++Size > MaxSize || isConvergent(I) || isa<AllocaInst>(I) ||
        !isGuaranteedToTransferExecutionToSuccessor(&I) ||
        (isa<CallBase>(I) && I.mayWriteToMemory() &&
         !isAssumeLikeIntrinsic(&I)))
      return Stretch();
    if (I.mayWriteToMemory())
      Writes.emplace_back(&I,
                          isGlobalAccess(I) && bringForward(I.getOperand(1), S)
                              ? note(I, S.Written)
                              : nullptr);
    if (!isa<LoadInst>(I) || !isGlobalAccess(I) || Loads == MaxLoads ||
        I.hasMetadata(LLVMContext::MD_invariant_load) ||
        !bringForward(I.getOperand(0), S))
      continue;
    auto &AA = FAM.getResult<AAManager>(*BB.getParent());
    SmallSetVector<Value *, 4> Passed;
    for (auto [Write, Record] : Writes)
      if (isModSet(AA.getModRefInfo(Write, MemoryLocation::get(&I))))
        Passed.insert(Record);
    // What is of one array may well overlap.
    if (any_of(Passed, [&](Value *Record) {
          return !Record || getUnderlyingObject(Record) ==
                                getUnderlyingObject(I.getOperand(0));
        }))
      continue;
    ++Loads;
    S.Early.insert(&I);
    S.Passing += !Passed.empty();
    for (Value *Record : Passed)
      S.Pairs.insert({note(I, S.Read), Record});
  }
  return S;
}

static Value *emitAreApart(const Stretch &S, IRBuilder<> &B) {
  SmallVector<Value *> Tests;
  for (auto [From, To] : S.Pairs) {
    Extent Read = S.Read.at(From), Written = S.Written.at(To);
    Value *Start = B.CreatePtrToInt(To, B.getInt64Ty());
    Value *Gap = B.CreateSub(Start, B.CreatePtrToInt(From, B.getInt64Ty()));
    // They overlap for a gap strictly between these.
    int64_t Least = Read.Begin - Written.End, Most = Read.End - Written.Begin;
    Tests.push_back(B.CreateICmpUGE(B.CreateSub(Gap, B.getInt64(Least + 1)),
                                    B.getInt64(Most - Least - 1)));
  }
  return B.CreateAnd(Tests);
}

static void separate(const Stretch &S) {
  BasicBlock *Head = S.First->getParent();
  for (Instruction *I : S.Early)
    if (!isa<LoadInst>(I))
      I->moveBefore(S.First->getIterator());
  BasicBlock *Slow = Head->splitBasicBlock(S.First, "overlapping");
  Slow->splitBasicBlock(Slow->getTerminator());
  ValueToValueMapTy Copies;
  BasicBlock *Fast = CloneBasicBlock(Slow, Copies, ".apart", Head->getParent());
  Fast->moveBefore(Slow);
  remapInstructionsInBlocks(Fast, Copies);
  BasicBlock::iterator Top = Fast->begin();
  for (Instruction *Load : make_filter_range(S.Early, IsaPred<LoadInst>))
    cast<Instruction>(Copies[Load])->moveBefore(Top);

  IRBuilder<> B(Head->getTerminator());
  B.CreateCondBr(emitAreApart(S, B), Fast, Slow,
                 MDBuilder(B.getContext()).createLikelyBranchWeights());
  Head->back().eraseFromParent();
  for (Instruction &I : drop_end(*Slow))
    joinCopies(I, *Copies[&I], *Fast);
}

bool separateRecords(Function &F, FunctionAnalysisManager &FAM) {
  // The test of a pair costs about what one wait for a load saves.
  constexpr size_t MaxPairs = 4;
  SmallVector<Stretch, 0> Found;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F))
    if (Stretch S = findStretch(*BB, FAM);
        !S.Pairs.empty() && S.Pairs.size() <= MaxPairs &&
        S.Passing > S.Pairs.size() &&
        !isFallback(FAM.getResult<LoopAnalysis>(F).getLoopFor(BB)))
      Found.push_back(std::move(S));
  // Last first, since one may give phis to values that a later one tests.
  for_each(reverse(Found), separate);
  return !Found.empty();
}

} // namespace ptxforge

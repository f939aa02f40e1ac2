// Updates through `&mut` store a record field by field, some fields twice and
// some not at all, and each store is a transaction of its own. The stores to
// one aligned chunk are put off, across small branches, and made as one.
//
// A field that was not written is stored as it was loaded. No other thread can
// tell: the load is `noundef`, so the program made it and nothing raced with
// it, and since then there has been no barrier or atomic to let another thread
// in.

#include "passes/Passes.h"
#include "passes/memory/AlignedChunks.h"
#include "passes/utils/Branches.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// Stores to one chunk that can all wait for the last.
struct StoreGroup {
  Value *Base;
  Chunk Where;
  SmallVector<FieldAccess> Stores;
  /// What stands at the first place that follows them all.
  Instruction *End;
  /// By field, a load of its value before the first store, where one is needed.
  SmallVector<Value *> Old;

  unsigned fieldOf(const FieldAccess &A) const {
    return (A.Offset - Where.Begin) / A.Bytes;
  }
};

class GroupFinder {
public:
  GroupFinder(const Record &R, Function &F, FunctionAnalysisManager &FAM)
      : R(R), F(F), FAM(FAM), DT(FAM.getResult<DominatorTreeAnalysis>(F)),
        AA(FAM.getResult<AAManager>(F)) {}
  std::optional<StoreGroup> startingAt(const FieldAccess &First);

private:
  bool isField(const FieldAccess &A) const;
  bool passes(Instruction &I);
  void extend();
  Value *findOldValue(unsigned Field);

  const Record &R;
  Function &F;
  FunctionAnalysisManager &FAM;
  DominatorTree &DT;
  AAResults &AA;
  StoreGroup G{};
  /// The most instructions that a store waits for.
  unsigned Budget = 256;
};

} // namespace

bool GroupFinder::isField(const FieldAccess &A) const {
  return G.Where.holds(A) && A.Bytes == G.Stores.front().Bytes &&
         (A.Offset - G.Where.Begin) % A.Bytes == 0;
}

/// Whether the stores so far can wait until after \p I, which may join them.
bool GroupFinder::passes(Instruction &I) {
  if (Budget == 0 || isConvergent(I) ||
      !isGuaranteedToTransferExecutionToSuccessor(&I))
    return false;
  --Budget;
  if (!I.mayReadOrWriteMemory())
    return true;
  const auto *Own =
      find_if(R.Accesses, [&](const FieldAccess &A) { return A.I == &I; });
  if (Own != R.Accesses.end() && isa<StoreInst>(I) && isField(*Own)) {
    G.Stores.push_back(*Own);
    return true;
  }
  if (Own == R.Accesses.end())
    return !I.isAtomic() && !I.isVolatile() &&
           isNoModRef(
               AA.getModRefInfo(&I, MemoryLocation::getBeforeOrAfter(G.Base)));
  auto Misses = [&](int64_t Begin, unsigned Bytes) {
    return Own->Offset + Own->Bytes <= Begin || Begin + Bytes <= Own->Offset;
  };
  return isa<StoreInst>(I) ? Misses(G.Where.Begin, G.Where.Bytes)
                           : all_of(G.Stores, [&](const FieldAccess &Waiting) {
                               return Misses(Waiting.Offset, Waiting.Bytes);
                             });
}

void GroupFinder::extend() {
  size_t Before = G.Stores.size(); // Those that come before G.End.
  for (Instruction *I = G.End; I;) {
    if (!I->isTerminator()) {
      I = passes(*I) ? I->getNextNode() : nullptr;
    } else {
      BasicBlock *Join = joinOf(*I->getParent());
      auto ArmPasses = [&](BasicBlock *Arm) {
        return Arm == Join ||
               all_of(*Arm, [&](Instruction &In) { return passes(In); });
      };
      I = Join && all_of(successors(I), ArmPasses) ? &*Join->getFirstNonPHIIt()
                                                   : nullptr;
    }
    if (I && G.Stores.size() > Before) {
      Before = G.Stores.size();
      G.End = I;
    }
  }
  G.Stores.truncate(Before);
}

Value *GroupFinder::findOldValue(unsigned Field) {
  MemorySSA &Memory = FAM.getResult<MemorySSAAnalysis>(F).getMSSA();
  Instruction *First = G.Stores.front().I;
  for (const FieldAccess &A : R.Accesses) {
    if (!isa<LoadInst>(A.I) || !isField(A) || G.fieldOf(A) != Field ||
        !A.I->hasMetadata(LLVMContext::MD_noundef) || !DT.dominates(A.I, First))
      continue;
    MemoryAccess *Loaded = Memory.getMemoryAccess(A.I);
    MemoryAccess *Written = Memory.getWalker()->getClobberingMemoryAccess(
        Memory.getMemoryAccess(First), MemoryLocation::get(A.I));
    if (Loaded && Memory.dominates(Written, Loaded))
      return A.I;
  }
  return nullptr;
}

std::optional<StoreGroup> GroupFinder::startingAt(const FieldAccess &First) {
  G = {R.Base, chunkAround(First, R, DT), {First}, First.I->getNextNode(), {}};
  if (G.Where.Bytes == First.Bytes || !isField(First))
    return std::nullopt;
  extend();
  G.Old.resize(G.Where.Bytes / First.Bytes);
  for (auto [Field, Old] : enumerate(G.Old)) {
    if (any_of(G.Stores, [&](const FieldAccess &A) {
          return G.fieldOf(A) == Field && DT.dominates(A.I, G.End);
        }))
      continue;
    Old = findOldValue(Field);
    if (!Old)
      return std::nullopt;
  }
  // The backend merges stores that are in a row and leave no gap.
  if (G.Stores.size() < 2 ||
      (G.Stores.size() == G.Old.size() && all_equal(G.Old) &&
       First.I->getParent() == G.End->getParent()))
    return std::nullopt;
  return G;
}

static void merge(const StoreGroup &G) {
  Instruction *First = G.Stores.front().I;
  IRBuilder<> B(First);
  Type *Word = B.getIntNTy(8 * G.Stores.front().Bytes);
  BasicBlock *Last = G.End->getParent();
  Value *All = PoisonValue::get(FixedVectorType::get(Word, G.Old.size()));
  for (auto [Field, Old] : enumerate(G.Old)) {
    SSAUpdater Values;
    Values.Initialize(Word, "field");
    auto Define = [&](Value *V, Instruction *At) {
      B.SetInsertPoint(At);
      Values.AddAvailableValue(At->getParent(), B.CreateBitCast(V, Word));
    };
    if (Old)
      Define(Old, First);
    for (const FieldAccess &A : G.Stores)
      if (G.fieldOf(A) == Field)
        Define(A.I->getOperand(0), A.I);
    B.SetInsertPoint(G.End);
    All = B.CreateInsertElement(All, Values.GetValueAtEndOfBlock(Last), Field);
  }
  B.SetCurrentDebugLocation(First->getDebugLoc());
  B.CreateAlignedStore(All, B.CreatePtrAdd(G.Base, B.getInt64(G.Where.Begin)),
                       Align(G.Where.Bytes));
}

bool mergeStores(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<StoreGroup, 0> Groups;
  SmallSetVector<Instruction *, 16> Merged;
  for (const Record &R : findRecords(F)) {
    for (const FieldAccess &A : R.Accesses) {
      if (!isa<StoreInst>(A.I) || Merged.contains(A.I))
        continue;
      if (std::optional<StoreGroup> G = GroupFinder(R, F, FAM).startingAt(A)) {
        Merged.insert_range(map_range(G->Stores, std::mem_fn(&FieldAccess::I)));
        Groups.push_back(std::move(*G));
      }
    }
  }
  for_each(Groups, merge);
  for (Instruction *Store : Merged)
    Store->eraseFromParent();
  return !Groups.empty();
}

} // namespace ptxforge

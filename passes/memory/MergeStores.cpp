// Updates through `&mut` store a record field by field, some fields twice and
// some not at all, and each store is a transaction of its own. The stores to
// one aligned chunk are put off, across small branches, and made as one.
//
// A field that was not written is stored as it was last stored or loaded. No
// other thread can tell: such a load is `noundef`, so the program made it and
// nothing raced with it, and since then there has been no barrier or atomic to
// let another thread in.

#include "passes/Passes.h"
#include "passes/memory/AlignedChunks.h"
#include "passes/utils/Branches.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/MemorySSA.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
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
  /// By field, its value before the first store, where one is needed.
  SmallVector<Value *> Old;

  /// The backend merges stores that are in a row and leave no gap.
  bool isPlain() const {
    return Stores.size() == Old.size() &&
           count(Old, nullptr) == std::ssize(Old) &&
           Stores.front().I->getParent() == End->getParent();
  }
  unsigned fieldOf(const FieldAccess &A) const {
    return (A.Offset - Where.Begin) / A.Bytes;
  }
};

class GroupFinder {
public:
  GroupFinder(const Record &R, const SmallPtrSetImpl<Instruction *> &Grouped,
              Function &F, FunctionAnalysisManager &FAM)
      : R(R), Grouped(Grouped), F(F), FAM(FAM),
        DT(FAM.getResult<DominatorTreeAnalysis>(F)),
        AA(FAM.getResult<AAManager>(F)) {}
  std::optional<StoreGroup> startingAt(const FieldAccess &First);

private:
  std::optional<StoreGroup> within(Chunk Where, const FieldAccess &First);
  bool isField(const FieldAccess &A) const;
  bool passes(Instruction &I);
  void extend();
  Value *findOldValue(unsigned Field);

  const Record &R;
  const SmallPtrSetImpl<Instruction *> &Grouped;
  Function &F;
  FunctionAnalysisManager &FAM;
  DominatorTree &DT;
  AAResults &AA;
  StoreGroup G{};
  /// The most instructions that a store waits for.
  static constexpr unsigned MaxWait = 256;
  unsigned Budget = 0;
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
  if (Own != R.Accesses.end() && isa<StoreInst>(I) && isField(*Own) &&
      !Grouped.contains(&I)) {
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
    // A store that waits for others would come too late.
    if (!isField(A) || G.fieldOf(A) != Field || Grouped.contains(A.I) ||
        !DT.dominates(A.I, First) ||
        (isa<LoadInst>(A.I) && !A.I->hasMetadata(LLVMContext::MD_noundef)))
      continue;
    MemoryAccess *Seen = Memory.getMemoryAccess(A.I);
    MemoryAccess *Written = Memory.getWalker()->getClobberingMemoryAccess(
        Memory.getMemoryAccess(First), MemoryLocation::get(A.I));
    if (Seen && Memory.dominates(Written, Seen))
      return isa<LoadInst>(A.I) ? A.I : A.I->getOperand(0);
  }
  return nullptr;
}

std::optional<StoreGroup> GroupFinder::within(Chunk Where,
                                              const FieldAccess &First) {
  G = {R.Base, Where, {First}, First.I->getNextNode(), {}};
  Budget = MaxWait;
  if (!isField(First))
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
  return G.Stores.size() < 2 ? std::nullopt : std::optional(G);
}

std::optional<StoreGroup> GroupFinder::startingAt(const FieldAccess &First) {
  for (Chunk Where = chunkAround(First, R, DT); Where.Bytes > First.Bytes;) {
    if (std::optional<StoreGroup> Found = within(Where, First))
      return Found;
    Where.Bytes /= 2;
    if (First.Offset >= Where.Begin + Where.Bytes)
      Where.Begin += Where.Bytes;
  }
  return std::nullopt;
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

/// Gives the `if` around \p Store a join of its own, if others share its end.
static bool separateJoin(Instruction &Store) {
  BasicBlock *Arm = Store.getParent(), *Head = Arm->getSinglePredecessor(),
             *Join = Arm->getSingleSuccessor();
  return Head && Join && isa<BranchInst>(Head->getTerminator()) &&
         is_contained(successors(Head), Join) &&
         Join->hasNPredecessorsOrMore(3) && isa<ReturnInst>(Join->front()) &&
         SplitBlockPredecessors(Join, {Head, Arm}, ".stored");
}

bool mergeStores(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Record, 0> Records = findRecords(F);
  bool Changed = false;
  for (const Record &R : Records)
    for (const FieldAccess &A : R.Accesses)
      Changed |= isa<StoreInst>(A.I) && separateJoin(*A.I);
  if (Changed)
    FAM.invalidate(F, PreservedAnalyses::none());

  SmallVector<StoreGroup, 0> Groups;
  SmallPtrSet<Instruction *, 16> Grouped;
  for (const Record &R : Records) {
    for (const FieldAccess &A : R.Accesses) {
      if (!isa<StoreInst>(A.I) || Grouped.contains(A.I))
        continue;
      if (std::optional<StoreGroup> G =
              GroupFinder(R, Grouped, F, FAM).startingAt(A)) {
        Grouped.insert_range(
            map_range(G->Stores, std::mem_fn(&FieldAccess::I)));
        if (!G->isPlain())
          Groups.push_back(std::move(*G));
      }
    }
  }
  for_each(Groups, merge);
  for (const StoreGroup &G : Groups)
    for (const FieldAccess &A : G.Stores)
      A.I->eraseFromParent();
  return Changed || !Groups.empty();
}

} // namespace ptxforge

// A stencil checks `i - 1`, `i` and `i + 1` against one length, where the two
// ends would do; and no load overlaps with one beyond a check. So a run of
// checks gets one test in front. If that passes, a copy of the run without its
// checks is taken. If not, the run is, and the first check to fail panics.
//
// The test need only be enough, so a 32-bit index is compared with the low half
// of its length, and indices whose coordinates are bounded share one ceiling.
//
// The test may use the loads that unroll-loops has marked, so the indices of
// several iterations are fetched together. It may use the other fields of an
// element that Rust has begun to read, such as the corners of a triangle. (If
// unsafe code has cast memory to an element that is not all there, a launch
// that would trap may then fail at the load instead.)
//
// Adjacent checks that share a trap are one branch already. Those that each
// tell of their own failure become one here.

#include "passes/Passes.h"
#include "passes/bounds/CheckFamilies.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// Checks that follow one another, and can all be made at the first.
struct Run {
  SmallVector<Check> Checks;
  /// What lies between them, and the part of it that cannot go in front.
  SmallVector<Instruction *> Between;
  SmallPtrSet<const Value *, 16> Fixed;
  ptxforge::Families Families;
  unsigned Terms = 0;
  /// The tag of the loads that may go in front, if there are such.
  const MDNode *ReadAhead = nullptr;
  /// The elements that the first check's block has read a part of.
  SmallPtrSet<const Value *, 2> Records;
};

} // namespace

/// How many instructions it saves to compare halves.
static size_t savedInHalves(const Run &R) {
  return count_if(R.Families, [](const Family &F) {
    return F.Length && unextended(F.Index)->getType()->isIntegerTy(32);
  });
}

static bool isArithmetic(const Instruction &I) {
  return !I.mayReadFromMemory() && isSafeToSpeculativelyExecute(&I);
}

/// The element of an array that \p I reads a field of, if it does.
static const Value *recordReadBy(const Instruction &I) {
  const auto *Load = dyn_cast<LoadInst>(&I);
  if (!Load || !Load->isSimple())
    return nullptr;
  const DataLayout &DL = I.getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(Load->getPointerOperandType()), 0);
  const auto *Element = dyn_cast<GetElementPtrInst>(
      Load->getPointerOperand()->stripAndAccumulateInBoundsConstantOffsets(
          DL, Offset));
  return Element && Element->isInBounds() && Element->getNumIndices() == 1 &&
                 Offset.isIntN(32) &&
                 Offset.getZExtValue() + DL.getTypeStoreSize(Load->getType()) <=
                     DL.getTypeAllocSize(Element->getSourceElementType())
             ? Element
             : nullptr;
}

/// Whether it matters which check of the run fails, or with what values.
static bool failsInSeveralWays(const Run &R) {
  return any_of(R.Checks, [&](const Check &C) {
    return C.failed() != R.Checks.front().failed() ||
           isa<PHINode>(C.failed()->front());
  });
}

/// With \p OnlyAdjacent, it passes a little arithmetic and nothing else.
static bool extend(Run &R, bool OnlyAdjacent) {
  constexpr size_t MaxBetween = 1000, MaxAdjacent = 8;
  BasicBlock *BB = R.Checks.back().passed();
  std::optional<Check> Next = findCheck(*BB);
  if (!Next || !BB->getSinglePredecessor() || isa<PHINode>(BB->front()) ||
      R.Between.size() + BB->size() > MaxBetween ||
      (OnlyAdjacent &&
       (BB->size() > MaxAdjacent || !all_of(drop_end(*BB), isArithmetic))))
    return false;
  auto IsFixed = [&](const Value *V) { return R.Fixed.contains(V); };
  for (Instruction &I : drop_end(*BB)) {
    if (isConvergent(I) || isa<AllocaInst>(I))
      return false;
    if (I.mayWriteToMemory())
      R.ReadAhead = nullptr;
    if (I.mayHaveSideEffects() || !R.Checks.back().traps())
      R.Records.clear();
    bool CanMove =
        (R.ReadAhead && I.getMetadata(ReadAheadTag) == R.ReadAhead) ||
        R.Records.contains(recordReadBy(I)) || isArithmetic(I);
    if (!CanMove || any_of(I.operands(), IsFixed))
      R.Fixed.insert(&I);
  }
  if (any_of(Next->Terms, IsFixed))
    return false;
  R.Checks.push_back(*Next);
  append_range(R.Between, make_pointer_range(drop_end(*BB)));
  return true;
}

/// Whether the checks stand between loads that could otherwise overlap. A load
/// can pass a store only if they are known not to alias.
static bool holdsUpLoads(const Run &R) {
  bool Loads = false, MayAlias = false, Restricted = false;
  for (Instruction *I : R.Between) {
    if (isa<LoadInst>(I) && !R.Fixed.contains(I))
      return true;
    if (!isa<LoadInst, StoreInst>(I) ||
        getLoadStoreAddressSpace(I) != NVPTXAS::ADDRESS_SPACE_GLOBAL)
      continue;
    (isa<LoadInst>(I) ? Loads : MayAlias) = true;
    Restricted |= I->hasMetadata(LLVMContext::MD_invariant_load);
  }
  return Loads && (Restricted || !MayAlias);
}

/// What goes in front of the run. If the test names few of the indices, the
/// others and their conditions would wait in registers, and so stay behind.
/// They are worked out twice, which a freeze cannot be, nor a float cheaply.
static SmallPtrSet<const Value *, 16> findEarly(const Run &R) {
  constexpr size_t ManyPerFamily = 8;
  bool NamesFew =
      R.Terms >= ManyPerFamily * R.Families.size() ||
      any_of(R.Families, [](const Family &F) { return F.Most || F.Second; });
  SmallPtrSet<const Value *, 16> Early;
  for (const Family &F : R.Families)
    if (F.Most) {
      Early.insert(F.Length);
      Early.insert_range(F.Most->values());
    } else {
      Early.insert_range(ArrayRef{F.Index, F.Length, F.Second});
    }
  for (Instruction *I : reverse(R.Between))
    if (Early.contains(I) ||
        (!R.Fixed.contains(I) &&
         (!NamesFew || !isArithmetic(*I) || isa<FreezeInst>(I) ||
          I->getType()->isFPOrFPVectorTy()))) {
      Early.insert(I);
      Early.insert_range(I->operand_values());
    }
  return Early;
}

static void addCopy(Instruction &I, BasicBlock &To, ValueToValueMapTy &Copies) {
  Instruction *Copy = I.clone();
  Copy->insertBefore(To.getTerminator()->getIterator());
  Copies[&I] = Copy;
  RemapInstruction(Copy, Copies,
                   RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
}

static void addShortcut(const Run &R) {
  assert(none_of(R.Between, [](Instruction *I) { return isConvergent(*I); }) &&
         "the run is copied under a test that may differ by thread");
  BasicBlock *Head = R.Checks.front().Branch->getParent();
  bool MustFail = (failsInSeveralWays(R) || !savedInHalves(R)) &&
                  all_of(R.Families, [&](const Family &F) {
                    return isExact(F, Head->getDataLayout());
                  });
  if (MustFail)
    R.Checks.back().Branch->setMetadata(MustFailTag,
                                        MDNode::get(Head->getContext(), {}));
  BasicBlock *Slow = Head->splitBasicBlock(Head->getTerminator(), "checked");
  BasicBlock *Last = R.Checks.back().Branch->getParent();
  BasicBlock *Join = R.Checks.back().passed();
  Join = SplitBlockPredecessors(Join, Last, ".join");
  BasicBlock *Fast = BasicBlock::Create(Head->getContext(), "unchecked",
                                        Head->getParent(), Join);
  IRBuilder<> B(BranchInst::Create(Join, Fast));

  ValueToValueMapTy Copies, Again;
  auto Early = findEarly(R);
  for (Instruction *I : R.Between) {
    if (!Early.contains(I)) {
      addCopy(*I, *Fast, Copies);
      if (!R.Fixed.contains(I))
        addCopy(*I, *Join, Again);
      continue;
    }
    // The backend sinks again what only the slow way needs.
    I->dropUBImplyingAttrsAndMetadata({LLVMContext::MD_invariant_load});
    I->moveBefore(Head->getTerminator()->getIterator());
  }

  B.SetInsertPoint(Head->getTerminator());
  Value *Test = nullptr;
  for (const Family &F : R.Families) {
    Value *Passes = emitTest(F, /*InHalves=*/!MustFail, B);
    Test = Test ? B.CreateLogicalAnd(Test, Passes) : Passes;
  }
  // A term may be poison where its check is never reached. If an earlier check
  // fails, the logical `and` hides that; if a call stops the thread, it cannot.
  if (!all_of(R.Between, [](const Instruction *I) {
        return isGuaranteedToTransferExecutionToSuccessor(I);
      }))
    Test = frozen(B, Test);
  replaceAndErase(
      *Head->getTerminator(),
      B.CreateCondBr(Test, Fast, Slow,
                     MDBuilder(B.getContext()).createLikelyBranchWeights()));
  Head->getTerminator()->setMetadata(ShortcutTag,
                                     MDNode::get(B.getContext(), {}));

  for (Instruction *I : R.Between)
    if (Value *Later = Again.lookup(I))
      joinCopies(*I, *Later, *Join);
    else if (Value *Copy = Copies.lookup(I))
      joinCopies(*I, *Copy, *Fast);
}

static Run findRun(const Check &First, bool OnlyAdjacent) {
  Run R;
  R.Checks.push_back(First);
  // Only from within an iteration may the next ones be read ahead.
  for (Instruction &I : *First.Branch->getParent())
    if (isa<LoadInst>(I) && I.hasMetadata(ReadAheadTag))
      R.ReadAhead = I.getMetadata(ReadAheadTag);
  if (First.Branch->getFunction()->hasFnAttribute(RustAttribute))
    for (Instruction &I : *First.Branch->getParent())
      if (const Value *Record = recordReadBy(I))
        R.Records.insert(Record);
  while (extend(R, OnlyAdjacent)) {
  }
  return R;
}

bool mergeChecks(Function &F, FunctionAnalysisManager &FAM) {
  constexpr unsigned MinSavedTerms = 2, MinSavedSteps = 8;
  SmallVector<Run, 2> Runs;
  // The checks of a run, and of one that is long but not worth its test.
  SmallPtrSet<BasicBlock *, 16> Seen, SeenInLong;
  auto Find = [&](const Check &First, bool OnlyAdjacent) {
    Run R = findRun(First, OnlyAdjacent);
    if (R.Checks.size() > 1 || First.Terms.size() > MinSavedTerms)
      for (const Check &C : R.Checks)
        for (Value *Term : C.Terms) {
          ++R.Terms;
          addTerm(R.Families, Term, C.PassesOn,
                  FAM.getResult<ScalarEvolutionAnalysis>(F));
        }
    if (R.Families.size() > MinSavedTerms) {
      shareCeilings(R.Families, *First.Branch->getParent(),
                    FAM.getResult<DominatorTreeAnalysis>(F),
                    [&](Value *V) { return !R.Fixed.contains(V); });
      joinRows(R.Families, FAM.getResult<ScalarEvolutionAnalysis>(F));
    }
    return R;
  };
  auto Note = [](const Run &R, SmallPtrSetImpl<BasicBlock *> &Blocks) {
    for (const Check &C : R.Checks)
      Blocks.insert(C.Branch->getParent());
  };
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    std::optional<Check> First = findCheck(*BB);
    if (!First || Seen.contains(BB) ||
        isFallback(FAM.getResult<LoopAnalysis>(F).getLoopFor(BB)))
      continue;
    if (!SeenInLong.contains(BB)) {
      Run R = Find(*First, /*OnlyAdjacent=*/false);
      bool Pays =
          R.Terms >= R.Families.size() + MinSavedTerms || holdsUpLoads(R);
      Note(R, Pays ? Seen : SeenInLong);
      if (Pays) {
        Runs.push_back(std::move(R));
        continue;
      }
    }
    Run R = Find(*First, /*OnlyAdjacent=*/true);
    Note(R, Seen);
    if (R.Checks.size() > 1 &&
        (failsInSeveralWays(R) ||
         savedInHalves(R) + R.Checks.size() >= MinSavedSteps))
      Runs.push_back(std::move(R));
  }
  dropTag(F, ReadAheadTag);
  dropTag(F, MustFailTag);
  // Last first, since a run may give phis to values that a later one tests.
  for_each(reverse(Runs), addShortcut);
  return !Runs.empty();
}

} // namespace ptxforge

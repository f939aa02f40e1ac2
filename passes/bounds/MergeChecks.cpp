// A stencil checks `i - 1`, `i` and `i + 1` against one length, where the two
// ends would do; and no load overlaps with one beyond a check. So a run of
// checks gets one test in front. If that passes, a copy of the run without its
// checks is taken. If not, the run is, and the first check to fail panics.
//
// The test need only be enough, so a 32-bit index is compared with the low half
// of its length.
//
// The test may use the loads that unroll-loops has marked, so the indices of
// several iterations are fetched together.
//
// Adjacent checks that share a trap are one branch already. Those that each
// tell of their own failure become one here.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/KnownBits.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {
namespace {

/// The terms `Index + c < Length`, for some c from Low to High. Without a
/// Length it is one term of any other form, which must equal Wanted.
struct Family {
  Value *Index, *Length;
  bool Wanted = true;
  int64_t Low = 0, High = 0;
  /// Whether it has a term `Index + c != Length`.
  bool HasInequality = false;
};

/// Checks that follow one another, and can all be made at the first.
struct Run {
  SmallVector<Check> Checks;
  /// What lies between them, and the part of it that cannot go in front.
  SmallVector<Instruction *> Between;
  SmallPtrSet<const Value *, 16> Fixed;
  SmallVector<Family> Families;
  unsigned Terms = 0;
  /// The tag of the loads that may go in front, if there are such.
  const MDNode *ReadAhead = nullptr;
};

} // namespace

/// A u32 or i32 index wraps before it is extended.
static Value *unextended(Value *Index) {
  return isa<ZExtInst, SExtInst>(Index) ? cast<User>(Index)->getOperand(0)
                                        : Index;
}

static bool join(Family &To, Value *Index, Value *Length, ScalarEvolution &SE) {
  Value *Own = unextended(To.Index), *New = unextended(Index);
  if (To.Length != Length || Own->getType() != New->getType() ||
      isa<SExtInst>(To.Index) != isa<SExtInst>(Index))
    return false;
  std::optional<APInt> Offset =
      SE.computeConstantDifference(SE.getSCEV(New), SE.getSCEV(Own));
  if (!Offset || !Offset->isSignedIntN(Offset->getBitWidth() / 2))
    return false;
  To.Low = std::min(To.Low, Offset->getSExtValue());
  To.High = std::max(To.High, Offset->getSExtValue());
  return true;
}

static void addTerm(Run &R, Value *Term, bool Wanted, ScalarEvolution &SE) {
  std::optional<Comparison> Form = asLess(Term, Wanted);
  auto AddBelow = [&](Value *Index, Value *Length, bool MayBeNew) {
    bool IsInequality =
        Form->Predicate == CmpInst::ICMP_NE && !match(Index, m_Zero());
    for (Family &Known : R.Families)
      if (join(Known, Index, Length, SE)) {
        Known.HasInequality |= IsInequality;
        return true;
      }
    if (MayBeNew)
      R.Families.push_back({Index, Length, true, 0, 0, IsInequality});
    return MayBeNew;
  };
  ++R.Terms;
  if (Form && Form->Left->getType()->isIntegerTy(64)) {
    auto [Predicate, Left, Right] = *Form;
    if (Predicate == CmpInst::ICMP_ULT && AddBelow(Left, Right, true))
      return;
    // After `i < n`, LLVM writes `i + 1 < n` as `i + 1 != n`.
    if (Predicate == CmpInst::ICMP_NE &&
        (AddBelow(Left, Right, isa<ConstantInt>(Left)) ||
         AddBelow(Right, Left, isa<ConstantInt>(Right))))
      return;
  }
  R.Families.push_back({Term, nullptr, Wanted});
}

/// Whether its indices rise with their offsets, and so the last is the largest.
static bool cannotWrap(const Family &F, const DataLayout &DL) {
  KnownBits Known = computeKnownBits(unextended(F.Index), DL);
  return Known.isNonNegative() && Known.getMinValue().uge(-F.Low);
}

/// Whether the family's test fails only if one of its terms does.
static bool isExact(const Family &F, const DataLayout &DL) {
  return !F.HasInequality &&
         (F.Low == F.High ||
          (unextended(F.Index) == F.Index && cannotWrap(F, DL)));
}

/// Only the family's first index is used: a later one may be poison where an
/// earlier check fails.
static Value *emitTest(const Family &F, bool InHalves, IRBuilder<> &B) {
  if (!F.Length)
    return F.Wanted ? F.Index : B.CreateNot(F.Index);
  Value *First = unextended(F.Index), *Limit = F.Length;
  if (InHalves && First->getType()->isIntegerTy(32)) {
    Limit = B.CreateTrunc(Limit, First->getType());
    if (isa<SExtInst>(F.Index))
      Limit = B.CreateAnd(Limit, INT32_MAX);
    if (F.Low == F.High)
      return B.CreateICmpULT(First, Limit);
  }
  if (F.Low == F.High)
    return B.CreateICmpULT(F.Index, F.Length);
  auto *T = cast<IntegerType>(First->getType());
  if (T != Limit->getType())
    Limit = B.CreateTrunc(
        B.CreateBinaryIntrinsic(
            Intrinsic::umin, Limit,
            B.getInt64(T->getBitMask() >> isa<SExtInst>(F.Index))),
        T);
  auto Plus = [&](int64_t C) {
    return C ? B.CreateAdd(First, ConstantInt::getSigned(T, C)) : First;
  };
  if (cannotWrap(F, B.GetInsertBlock()->getDataLayout()))
    return B.CreateICmpULT(Plus(F.High), Limit);
  return B.CreateICmpULT(Plus(F.Low), B.CreateBinaryIntrinsic(
                                          Intrinsic::usub_sat, Limit,
                                          ConstantInt::get(T, F.High - F.Low)));
}

/// How many instructions it saves to compare halves.
static size_t savedInHalves(const Run &R) {
  return count_if(R.Families, [](const Family &F) {
    return F.Length && unextended(F.Index)->getType()->isIntegerTy(32);
  });
}

static bool isArithmetic(const Instruction &I) {
  return !I.mayReadFromMemory() && isSafeToSpeculativelyExecute(&I);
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
    bool CanMove =
        (R.ReadAhead && I.getMetadata(ReadAheadTag) == R.ReadAhead) ||
        isArithmetic(I);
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

static void addShortcut(const Run &R) {
  assert(none_of(R.Between, [](Instruction *I) { return isConvergent(*I); }) &&
         "the run is copied under a test that may differ by thread");
  BasicBlock *Head = R.Checks.front().Branch->getParent();
  bool MustFail =
      failsInSeveralWays(R) && all_of(R.Families, [&](const Family &F) {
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

  ValueToValueMapTy Copies;
  for (Instruction *I : R.Between) {
    if (R.Fixed.contains(I)) {
      Instruction *Copy = I->clone();
      Copy->insertBefore(B.GetInsertPoint());
      Copies[I] = Copy;
      RemapInstruction(Copy, Copies,
                       RF_IgnoreMissingLocals | RF_NoModuleLevelChanges);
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

  for (Instruction *I : R.Between)
    if (Value *Copy = Copies.lookup(I))
      joinCopies(*I, *Copy, *Fast);
}

static Run findRun(const Check &First, bool OnlyAdjacent) {
  Run R;
  R.Checks.push_back(First);
  // Only from within an iteration may the next ones be read ahead.
  for (Instruction &I : *First.Branch->getParent())
    if (isa<LoadInst>(I) && I.hasMetadata(ReadAheadTag))
      R.ReadAhead = I.getMetadata(ReadAheadTag);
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
        for (Value *Term : C.Terms)
          addTerm(R, Term, C.PassesOn,
                  FAM.getResult<ScalarEvolutionAnalysis>(F));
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
  for (StringRef Name : {ReadAheadTag, MustFailTag}) {
    unsigned Tag = F.getContext().getMDKindID(Name);
    for (Instruction &I : instructions(F))
      I.setMetadata(Tag, nullptr);
  }
  // Last first, since a run may give phis to values that a later one tests.
  for_each(reverse(Runs), addShortcut);
  return !Runs.empty();
}

} // namespace ptxforge

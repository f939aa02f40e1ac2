// Rust's iterators advance in ways that scalar evolution cannot count:
//
// - `a..=b` and slice iterators advance by `i + (i < b)`. Where the loop goes
//   round only if that condition holds, the step is a constant.
// - The iterator is carried round the loop beside the value that it yielded.
// - `zip` skips as many items as it is asked to, or as are left. If it then
//   yields one, there were enough.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// \p V as it is where \p Fact has the value \p Holds. New code goes before
/// \p Before.
static Value *assuming(Value *V, Value *Fact, bool Holds, const Loop &L,
                       Instruction &Before, unsigned Depth = 4) {
  auto *I = dyn_cast<Instruction>(V);
  if (!I || !L.contains(I))
    return V;
  const DataLayout &DL = I->getDataLayout();
  if (I->getType()->isIntegerTy(1))
    if (std::optional<bool> Known = isImpliedCondition(Fact, I, DL, Holds))
      return ConstantInt::getBool(I->getType(), *Known);
  if (Depth == 0 || I->isIntDivRem() ||
      !isa<BinaryOperator, CastInst, SelectInst, GetElementPtrInst, ICmpInst>(
          I))
    return V;

  SmallVector<Value *> Operands;
  for (Value *Operand : I->operands())
    Operands.push_back(assuming(Operand, Fact, Holds, L, Before, Depth - 1));
  if (equal(Operands, I->operands()))
    return V;
  if (Value *Simple = simplifyInstructionWithOperands(I, Operands, DL))
    return Simple;
  Instruction *Copy = I->clone();
  for (auto [Index, Operand] : enumerate(Operands))
    Copy->setOperand(Index, Operand);
  Copy->insertBefore(Before.getIterator());
  return Copy;
}

/// `a..=b` goes round if `i < b && i + (i < b) <= b`; the first part is enough.
/// So it is in reverse.
static void dropSecondTest(const Loop &L, BranchInst &Latch, bool GoesOn) {
  Value *First = nullptr, *Second = nullptr;
  if (GoesOn ? !match(Latch.getCondition(),
                      m_LogicalAnd(m_Value(First), m_Value(Second)))
             : !match(Latch.getCondition(),
                      m_LogicalOr(m_Value(First), m_Value(Second))))
    return;
  // SimplifyCFG may have negated it twice.
  if (Value *Plain = nullptr; match(First, m_Xor(m_Value(Plain), m_Zero())))
    First = Plain;
  auto Strict = asLess(First, GoesOn);
  auto Loose = asLess(assuming(Second, First, GoesOn, L, Latch), GoesOn);
  if (!Strict || !Loose)
    return;
  auto [Less, Low, High] = *Strict;
  auto [AtMost, NextLow, NextHigh] = *Loose;
  // LLVM spells `x + 1 <= y` as `x < y`.
  if (AtMost == Less &&
      (ICmpInst::isSigned(Less)
           ? match(Low, m_NSWAdd(m_Specific(NextLow), m_One()))
           : match(Low, m_NUWAdd(m_Specific(NextLow), m_One())))) {
    AtMost = CmpInst::getNonStrictPredicate(Less);
    NextLow = Low;
  }
  if (ICmpInst::isLT(Less) && AtMost == CmpInst::getNonStrictPredicate(Less) &&
      (High == NextHigh
           ? match(NextLow, m_Add(m_Specific(Low), m_One()))
           : Low == NextLow &&
                 match(NextHigh, m_Add(m_Specific(High), m_AllOnes()))))
    Latch.setCondition(First);
}

/// Whether \p Test passes for the next value of \p Phi, once \p Latch goes
/// round.
static bool passesNextTime(ICmpInst &Test, bool PassesOn, PHINode &Phi,
                           BranchInst &Latch, bool GoesOn) {
  const APInt *Step = nullptr, *Bound = nullptr, *Last = nullptr;
  CmpPredicate Goes;
  if (!match(Phi.getIncomingValueForBlock(Latch.getParent()),
             m_Add(m_Specific(&Phi), m_APInt(Step))))
    return false;
  auto Region = [](CmpInst::Predicate Is, const APInt &Than, bool Holds) {
    return ConstantRange::makeExactICmpRegion(
        Holds ? Is : CmpInst::getInversePredicate(Is), Than);
  };
  if (match(&Test, m_ICmp(m_Specific(&Phi), m_APInt(Bound))) &&
      match(Latch.getCondition(),
            m_ICmp(Goes, m_Specific(&Phi), m_APInt(Last))))
    return Region(Test.getPredicate(), *Bound, PassesOn)
        .contains(Region(Goes, *Last, GoesOn).subtract(-*Step));

  auto Strict = asLess(Latch.getCondition(), GoesOn);
  return Strict && ICmpInst::isLT(Strict->Predicate) &&
         asLess(&Test, PassesOn) ==
             Comparison{CmpInst::getNonStrictPredicate(Strict->Predicate),
                        Strict->Left, Strict->Right} &&
         (Strict->Left == &Phi ? Step->isOne() : Step->isAllOnes());
}

/// `a..=b` may also test `i <= b` on top, which only the first iteration can
/// fail if the loop goes round on `i < b`. So may its reverse.
static void settleTopTest(const Loop &L, BranchInst &Latch, bool GoesOn) {
  auto *Top = dyn_cast<BranchInst>(L.getHeader()->getTerminator());
  BasicBlock *Entry = L.getLoopPredecessor();
  if (!Top || Top == &Latch || !Entry || !L.isLoopExiting(L.getHeader()))
    return;
  auto *Test = dyn_cast<ICmpInst>(Top->getCondition());
  if (!Test)
    return;
  for (unsigned Side : {0, 1}) {
    auto *Phi = dyn_cast<PHINode>(Test->getOperand(Side));
    if (!Phi || Phi->getParent() != L.getHeader() ||
        !L.isLoopInvariant(Test->getOperand(!Side)) ||
        !passesNextTime(*Test, L.contains(Top->getSuccessor(0)), *Phi, Latch,
                        GoesOn))
      continue;
    Instruction *Once = Test->clone();
    Once->setOperand(Side, Phi->getIncomingValueForBlock(Entry));
    Once->insertBefore(Entry->getTerminator()->getIterator());
    Top->setCondition(Once);
    return;
  }
}

static bool isAtMost(const SCEV *Count, const SCEV *Limit,
                     ScalarEvolution &SE) {
  if (isa<SCEVUMinExpr, SCEVSequentialUMinExpr>(Count))
    return any_of(Count->operands(),
                  [&](const SCEV *Part) { return isAtMost(Part, Limit, SE); });
  return SE.isKnownPredicate(CmpInst::ICMP_ULE, Count, Limit);
}

/// A slice iterator or `a..=b` stops at its end, but the loop may be counted by
/// something else. If that ends the loop no later, the iterator never stops.
static void dropSaturation(Loop &L, PHINode &Phi, ScalarEvolution &SE) {
  BasicBlock *Latch = L.getLoopLatch(), *Entry = L.getLoopPredecessor();
  // Any question about a plain counter would have the whole loop counted.
  if (!Entry || !SE.isSCEVable(Phi.getType()) ||
      match(Phi.getIncomingValueForBlock(Latch),
            m_CombineOr(m_Add(m_Specific(&Phi), m_ConstantInt()),
                        m_PtrAdd(m_Specific(&Phi), m_ConstantInt()))))
    return;
  for (User *U : SmallVector<User *>(Phi.users())) {
    CmpPredicate Predicate;
    Value *End = nullptr;
    if (!match(U, m_c_ICmp(Predicate, m_Specific(&Phi), m_Value(End))) ||
        !L.isLoopInvariant(End) || !isa<SCEVUnknown>(SE.getSCEV(&Phi)))
      continue;
    const SCEV *Start = SE.getSCEV(Phi.getIncomingValueForBlock(Entry));
    if (!ICmpInst::isEquality(Predicate) &&
        (Predicate != CmpInst::ICMP_ULT ||
         !SE.isLoopEntryGuardedByCond(&L, CmpInst::ICMP_ULE, Start,
                                      SE.getSCEV(End))))
      continue;
    // Only the predicate is known to hold, since the comparison may never run.
    cast<Instruction>(U)->dropPoisonGeneratingFlags();
    Value *Next =
        assuming(Phi.getIncomingValueForBlock(Latch), U,
                 Predicate != CmpInst::ICMP_EQ, L, *Latch->getTerminator());
    std::optional<APInt> Step =
        SE.computeConstantDifference(SE.getSCEV(Next), SE.getSCEV(&Phi));
    const SCEV *Room = SE.getMinusSCEV(SE.getSCEV(End), Start);
    const SCEV *Count = SE.getSymbolicMaxBackedgeTakenCount(&L);
    if (!Step || !Step->isStrictlyPositive() ||
        isa<SCEVCouldNotCompute>(Room) || isa<SCEVCouldNotCompute>(Count) ||
        Count->getType() != Room->getType())
      continue;
    const SCEV *Steps = SE.getUDivExpr(Room, SE.getConstant(*Step));
    if (!isAtMost(Count, Steps, SE))
      continue;
    Phi.setIncomingValueForBlock(Latch, Next);
    return SE.forgetLoop(&L);
  }
}

/// An iterator is one step ahead of the value that it has yielded, and both are
/// carried round the loop. One will do.
static void dropLookahead(Loop &L, ScalarEvolution &SE) {
  BasicBlock *Header = L.getHeader();
  for (PHINode &Phi : Header->phis()) {
    auto *Ahead =
        dyn_cast<PHINode>(Phi.getIncomingValueForBlock(L.getLoopLatch()));
    if (!Ahead || Ahead == &Phi || Ahead->getParent() != Header ||
        !SE.isSCEVable(Phi.getType()) || !isa<SCEVAddRecExpr>(SE.getSCEV(&Phi)))
      continue;
    std::optional<APInt> Step =
        SE.computeConstantDifference(SE.getSCEV(Ahead), SE.getSCEV(&Phi));
    if (!Step)
      continue;
    IRBuilder<> B(Header, Header->getFirstInsertionPt());
    Ahead->replaceAllUsesWith(Phi.getType()->isPointerTy()
                                  ? B.CreatePtrAdd(&Phi, B.getInt(*Step))
                                  : B.CreateAdd(&Phi, B.getInt(*Step)));
  }
}

/// `max(i, i + min(n - i, s)) < n` holds if more than s are left, and the
/// maximum is then `i + s`.
static void dropShortSkip(BranchInst &Exit, bool GoesOn, DominatorTree &DT) {
  std::optional<Comparison> Test = asLess(Exit.getCondition(), GoesOn);
  Value *At = nullptr, *Moved = nullptr, *Skipped = nullptr, *Wanted = nullptr;
  if (!Test || Test->Predicate != CmpInst::ICMP_ULT ||
      !match(Test->Left,
             m_c_UMax(m_Value(At),
                      m_CombineAnd(m_Value(Moved),
                                   m_c_Add(m_Deferred(At), m_Value(Skipped))))))
    return;
  Value *End = Test->Right;
  if (isa<Constant>(At))
    return;
  if (match(Skipped, m_ZExt(m_c_SpecificICmp(CmpInst::ICMP_NE, m_Specific(End),
                                             m_Specific(At)))))
    Wanted = ConstantInt::get(At->getType(), 1);
  else if (!match(Skipped, m_c_UMin(m_Sub(m_Specific(End), m_Specific(At)),
                                    m_Value(Wanted))))
    return;
  IRBuilder<> B(&Exit);
  Value *Enough = B.CreateICmpULT(
      Wanted, B.CreateBinaryIntrinsic(Intrinsic::usub_sat, End, At));
  Exit.setCondition(GoesOn ? Enough : B.CreateNot(Enough));
  Value *Next = B.CreateNUWAdd(At, Wanted);
  BasicBlockEdge On(Exit.getParent(), Exit.getSuccessor(!GoesOn));
  replaceDominatedUsesWith(Test->Left, Next, DT, On);
  replaceDominatedUsesWith(Moved, Next, DT, On);
  replaceDominatedUsesWith(Skipped, Wanted, DT, On);
  // A skip of one is made of such tests.
  for (User *U : At->users())
    if (CmpPredicate Is;
        match(U, m_c_ICmp(Is, m_Specific(At), m_Specific(End))) &&
        ICmpInst::isEquality(Is))
      replaceDominatedUsesWith(U, B.getInt1(Is == CmpInst::ICMP_NE), DT, On);
}

bool simplifySteps(Function &F, FunctionAnalysisManager &FAM) {
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto Loops = FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  erase_if(Loops, [](Loop *L) { return !L->getLoopLatch(); });
  for (Loop *L : Loops) {
    BasicBlock *Latch = L->getLoopLatch();
    for (BasicBlock *BB : L->blocks()) {
      auto *Exit = dyn_cast<BranchInst>(BB->getTerminator());
      if (!Exit || !L->isLoopExiting(BB) || !DT.dominates(BB, Latch) ||
          findCheck(*BB))
        continue;
      bool GoesOn = L->contains(Exit->getSuccessor(0));
      dropShortSkip(*Exit, GoesOn, DT);
      if (BB == Latch)
        dropSecondTest(*L, *Exit, GoesOn);
      for (PHINode &Phi : L->getHeader()->phis())
        Phi.setIncomingValueForBlock(
            Latch,
            assuming(Phi.getIncomingValueForBlock(Latch), Exit->getCondition(),
                     GoesOn, *L, *Latch->getTerminator()));
      if (BB == Latch)
        settleTopTest(*L, *Exit, GoesOn);
    }
  }
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  SE.forgetAllLoops();
  for (Loop *L : Loops) {
    for (PHINode &Phi : L->getHeader()->phis())
      dropSaturation(*L, Phi, SE);
    dropLookahead(*L, SE);
  }
  return !Loops.empty();
}

} // namespace ptxforge

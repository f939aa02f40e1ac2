// `(start..end).step_by(stride)` divides to learn how many items it has, and
// counts those down. A thread of a grid-stride loop often has only one or two,
// and the count hides that each is below the end. So the loop is made to
// compare its index instead, as `while i < end` does.

#include "passes/Passes.h"
#include "passes/utils/Comparisons.h"
#include "llvm/Analysis/AssumptionCache.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {
namespace {

/// A select, or the phi that is yet to become one.
struct Choice {
  Comparison Test;
  Value *Then, *Else;
};

/// A loop that has `Count` iterations, for `Index` from `Start` up to `End`.
struct Steps {
  Value *Count;
  PHINode *Index;
  Value *Start, *End, *Stride;
};

/// The quotients that are rounded up.
using Ceilings = DenseMap<const SCEV *, SmallVector<Value *, 1>>;

} // namespace

/// \p V as a choice by a comparison that \p Is.
static std::optional<Choice> asChoice(Value *V, CmpInst::Predicate Is) {
  Value *Condition = nullptr, *Then = nullptr, *Else = nullptr;
  if (auto *Phi = dyn_cast<PHINode>(V)) {
    BasicBlock *IfTrue = nullptr, *IfFalse = nullptr;
    auto *Fork = GetIfCondition(Phi->getParent(), IfTrue, IfFalse);
    if (!Fork)
      return std::nullopt;
    Condition = Fork->getCondition();
    Then = Phi->getIncomingValueForBlock(IfTrue);
    Else = Phi->getIncomingValueForBlock(IfFalse);
  } else if (!match(V, m_Select(m_Value(Condition), m_Value(Then),
                                m_Value(Else)))) {
    return std::nullopt;
  }
  for (bool Holds : {true, false})
    if (auto Test = asLess(Condition, Holds); Test && Test->Predicate == Is)
      return Choice{*Test, Holds ? Then : Else, Holds ? Else : Then};
  return std::nullopt;
}

/// The division that \p Count is the result of, rounded up.
static Instruction *findCeiling(Value *Count) {
  Value *Quotient = nullptr, *Rest = nullptr, *Span = nullptr, *By = nullptr;
  if (std::optional<Choice> C = asChoice(Count, CmpInst::ICMP_EQ);
      C && match(C->Test.Right, m_Zero()) &&
      match(C->Else, m_Add(m_Specific(C->Then), m_One()))) {
    Quotient = C->Then;
    Rest = C->Test.Left;
  } else if (!match(Count,
                    m_c_Add(m_Value(Quotient),
                            m_ZExt(m_SpecificICmp(CmpInst::ICMP_NE,
                                                  m_Value(Rest), m_Zero()))))) {
    return nullptr;
  }
  return match(Quotient, m_UDiv(m_Value(Span), m_Value(By))) &&
                 match(Rest, m_URem(m_Specific(Span), m_Specific(By)))
             ? cast<Instruction>(Quotient)
             : nullptr;
}

/// What lies \p Span beyond \p Start, or not beyond it if that is zero.
static Value *findEnd(Value *Start, Value *Span, ScalarEvolution &SE) {
  Value *End = nullptr;
  if (match(Start, m_Zero()))
    return Span;
  if (match(Span, m_CombineOr(m_NUWSub(m_Value(End), m_Specific(Start)),
                              m_Intrinsic<Intrinsic::usub_sat>(
                                  m_Value(End), m_Specific(Start)))))
    return End;
  std::optional<Choice> C = asChoice(Span, CmpInst::ICMP_ULT);
  return C && C->Test.Left == Start && match(C->Else, m_Zero()) &&
                 SE.getSCEV(C->Then) ==
                     SE.getMinusSCEV(SE.getSCEV(C->Test.Right),
                                     SE.getSCEV(Start))
             ? C->Test.Right
             : nullptr;
}

static std::optional<Steps> findSteps(const Loop &L, ArrayRef<Value *> Counts,
                                      ScalarEvolution &SE,
                                      const DominatorTree &DT) {
  SmallVector<PHINode *, 2> Counters;
  for (PHINode &Phi : L.getHeader()->phis())
    if (SE.isSCEVable(Phi.getType()) && isa<SCEVAddRecExpr>(SE.getSCEV(&Phi)))
      Counters.push_back(&Phi);
  // The range of a third, as that of `enumerate`, is known only by the count.
  if (Counters.size() != 2)
    return std::nullopt;
  for (Value *Count : Counts) {
    Instruction *Division = findCeiling(Count);
    if (!DT.dominates(Count, L.getLoopPredecessor()->getTerminator()))
      continue;
    Value *Stride = Division->getOperand(1);
    for (PHINode *Index : Counters) {
      Value *Start = Index->getIncomingValueForBlock(L.getLoopPredecessor());
      if (!isa<Constant>(Stride) &&
          match(Index->getIncomingValueForBlock(L.getLoopLatch()),
                m_c_Add(m_Specific(Index), m_Specific(Stride))))
        if (Value *End = findEnd(Start, Division->getOperand(0), SE))
          return Steps{Count, Index, Start, End, Stride};
    }
  }
  return std::nullopt;
}

/// Whether the iteration after this one has an item. The index may wrap past
/// the last.
static Value *emitHasNext(const Steps &S, const Loop &L, IRBuilder<> &B) {
  IRBuilder<> Before(L.getLoopPredecessor()->getTerminator());
  return B.CreateICmpULT(S.Index, Before.CreateBinaryIntrinsic(
                                      Intrinsic::usub_sat, S.End, S.Stride));
}

/// Whether this iteration has an item.
static Value *emitHasItem(const Steps &S, const Loop &L) {
  BasicBlock *Entry = L.getLoopPredecessor(), *Latch = L.getLoopLatch();
  IRBuilder<> B(L.getHeader(), L.getHeader()->getFirstInsertionPt());
  if (computeOverflowForUnsignedAdd(S.End, S.Stride, Entry->getDataLayout()) ==
      OverflowResult::NeverOverflows)
    return B.CreateICmpULT(S.Index, S.End);
  PHINode *HasItem = B.CreatePHI(B.getInt1Ty(), 2);
  B.SetInsertPoint(Entry->getTerminator());
  HasItem->addIncoming(B.CreateICmpULT(S.Start, S.End), Entry);
  B.SetInsertPoint(Latch->getTerminator());
  HasItem->addIncoming(emitHasNext(S, L, B), Latch);
  return HasItem;
}

static bool compareAt(BasicBlock &Exiting, const Loop &L, const Ceilings &All,
                      FunctionAnalysisManager &FAM) {
  Function &F = *Exiting.getParent();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto *Exit = dyn_cast<BranchInst>(Exiting.getTerminator());
  if (!Exit || !L.isLoopExiting(&Exiting))
    return false;
  const SCEV *Rounds = SE.getExitCount(&L, &Exiting);
  if (isa<SCEVCouldNotCompute>(Rounds))
    return false;
  // rustc's optimizer has moved the test to the bottom.
  bool IsLast = &Exiting == L.getLoopLatch();
  Type *T = Rounds->getType();
  if (IsLast)
    Rounds = SE.getAddExpr(Rounds, SE.getOne(T));
  bool GoesOn = L.contains(Exit->getSuccessor(0));
  BasicBlock *Body = Exit->getSuccessor(!GoesOn);
  std::optional<Steps> S = findSteps(L, All.lookup(Rounds), SE,
                                     FAM.getResult<DominatorTreeAnalysis>(F));
  if (!S || (IsLast ? !SE.isLoopEntryGuardedByCond(&L, CmpInst::ICMP_NE, Rounds,
                                                   SE.getZero(T))
                    : !Body->getSinglePredecessor()))
    return false;

  SE.forgetTopmostLoop(&L);
  // A step that nothing has looked at may have been poison.
  cast<BinaryOperator>(S->Index->getIncomingValueForBlock(L.getLoopLatch()))
      ->setHasNoSignedWrap(false);
  IRBuilder<> B(Exit);
  Value *Stays = IsLast ? emitHasNext(*S, L, B) : emitHasItem(*S, L);
  Exit->setCondition(GoesOn ? Stays : B.CreateNot(Stays));
  B.SetInsertPoint(Body->getFirstInsertionPt());
  FAM.getResult<AssumptionAnalysis>(F).registerAssumption(
      cast<AssumeInst>(B.CreateAssumption(B.CreateICmpULT(S->Index, S->End))));
  for (User *U : to_vector(S->Count->users()))
    if (CmpPredicate Is; match(U, m_ICmp(Is, m_Specific(S->Count), m_Zero())) &&
                         ICmpInst::isEquality(Is)) {
      B.SetInsertPoint(cast<Instruction>(U));
      U->replaceAllUsesWith(Is == CmpInst::ICMP_NE
                                ? B.CreateICmpULT(S->Start, S->End)
                                : B.CreateICmpUGE(S->Start, S->End));
    }
  return true;
}

bool compareSteps(Function &F, FunctionAnalysisManager &FAM) {
  Ceilings All;
  for (Instruction &I : instructions(F))
    if (I.getType()->isIntegerTy(64) && findCeiling(&I))
      All[FAM.getResult<ScalarEvolutionAnalysis>(F).getSCEV(&I)].push_back(&I);
  if (All.empty())
    return false;
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder())
    if (L->getLoopPredecessor() && L->getHeader()->hasNPredecessors(2))
      Changed |=
          any_of(std::array{L->getHeader(), L->getLoopLatch()},
                 [&](BasicBlock *BB) { return compareAt(*BB, *L, All, FAM); });
  return Changed;
}

} // namespace ptxforge

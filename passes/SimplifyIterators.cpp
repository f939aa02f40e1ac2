// Rust's iterators leave loops that scalar evolution cannot count, because
// LLVM does not thread jumps for a GPU:
//
// - `next` yields an Option, so a block merges "done" and "not done" only to
//   branch on which it was. The edges are threaded, except in a loop that holds
//   a barrier or a warp operation.
// - `a..=b` and slice iterators advance by `i + (i < b)`. Where the loop goes
//   round only if that condition holds, the step is a constant.

#include "passes/Passes.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static bool isConvergent(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && (Call->isConvergent() || Call->cannotDuplicate());
}

/// Where \p BB branches when it is entered from \p From, if that is known.
static BasicBlock *knownTarget(BasicBlock &BB, BasicBlock &From) {
  auto *Branch = dyn_cast<BranchInst>(BB.getTerminator());
  if (!Branch || !Branch->isConditional() ||
      !isa<BranchInst>(From.getTerminator()) ||
      count(successors(&From), &BB) != 1)
    return nullptr;
  Value *Condition = Branch->getCondition()->DoPHITranslation(&BB, &From);
  if (auto *Compare = dyn_cast<ICmpInst>(Branch->getCondition());
      Compare && Compare->getParent() == &BB &&
      isa<Constant>(Compare->getOperand(1)) &&
      isa<PHINode>(Compare->getOperand(0)))
    Condition =
        simplifyICmpInst(Compare->getPredicate(),
                         Compare->getOperand(0)->DoPHITranslation(&BB, &From),
                         Compare->getOperand(1), BB.getDataLayout());
  auto *Known = dyn_cast_or_null<ConstantInt>(Condition);
  return Known ? Branch->getSuccessor(Known->isZero()) : nullptr;
}

static void threadEdge(BasicBlock &From, BasicBlock &BB, BasicBlock &To) {
  ValueToValueMapTy Copies;
  DomTreeUpdater NoUpdates(DomTreeUpdater::UpdateStrategy::Lazy);
  BasicBlock *Bypass = DuplicateInstructionsInSplitBetween(
      &BB, &From, BB.getTerminator(), Copies, NoUpdates);
  for (PHINode &Phi : To.phis()) {
    Value *Incoming = Phi.getIncomingValueForBlock(&BB);
    Phi.addIncoming(Copies.count(Incoming) ? Copies[Incoming]
                                           : WeakTrackingVH(Incoming),
                    Bypass);
  }
  BB.removePredecessor(Bypass, /*KeepOneInputPHIs=*/true);
  Bypass->getTerminator()->setSuccessor(0, &To);

  for (Instruction &I :
       make_range(BB.begin(), BB.getTerminator()->getIterator())) {
    if (!I.isUsedOutsideOfBlock(&BB))
      continue;
    SSAUpdater Updater;
    Updater.Initialize(I.getType(), "");
    Updater.AddAvailableValue(&BB, &I);
    Updater.AddAvailableValue(Bypass, Copies[&I]);
    for (Use &U : SmallVector<std::reference_wrapper<Use>>(I.uses()))
      if (auto *User = cast<Instruction>(U.getUser());
          User->getParent() != &BB || isa<PHINode>(User))
        Updater.RewriteUse(U);
  }
}

bool threadIterators(Function &F, FunctionAnalysisManager &FAM) {
  constexpr size_t MaxCopied = 8;
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  SmallVector<BasicBlock *> Candidates;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (any_of(L->blocks(),
               [](BasicBlock *BB) { return any_of(*BB, isConvergent); }))
      continue;
    // Threading past a header would give its loop a second entry.
    for (BasicBlock *BB : drop_begin(L->blocks()))
      if (Loops.getLoopFor(BB) == L &&
          !hasNItemsOrMore(BB->getFirstNonPHIIt(), BB->end(), MaxCopied))
        Candidates.push_back(BB);
  }
  bool Changed = false;
  for (BasicBlock *BB : Candidates) {
    for (BasicBlock *From : SmallVector<BasicBlock *>(predecessors(BB))) {
      BasicBlock *To = knownTarget(*BB, *From);
      if (!To || BB->getSinglePredecessor())
        continue;
      threadEdge(*From, *BB, *To);
      Changed = true;
    }
  }
  return Changed;
}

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

/// If \p V is a comparison, its form when it has the value \p Holds, turned so
/// that it says "less" rather than "greater".
static std::optional<std::tuple<CmpInst::Predicate, Value *, Value *>>
asLess(Value *V, bool Holds) {
  auto *Compare = dyn_cast<ICmpInst>(V);
  if (!Compare)
    return std::nullopt;
  CmpInst::Predicate Predicate =
      Holds ? Compare->getPredicate() : Compare->getInversePredicate();
  if (ICmpInst::isGT(Predicate) || ICmpInst::isGE(Predicate))
    return {{CmpInst::getSwappedPredicate(Predicate), Compare->getOperand(1),
             Compare->getOperand(0)}};
  return {{Predicate, Compare->getOperand(0), Compare->getOperand(1)}};
}

/// `a..=b` goes round if `i < b && i + (i < b) <= b`; the first part is enough.
static bool dropSecondTest(const Loop &L, BranchInst &Latch, bool GoesOn) {
  Value *First = nullptr, *Second = nullptr;
  if (GoesOn ? !match(Latch.getCondition(),
                      m_LogicalAnd(m_Value(First), m_Value(Second)))
             : !match(Latch.getCondition(),
                      m_LogicalOr(m_Value(First), m_Value(Second))))
    return false;
  auto Strict = asLess(First, GoesOn);
  auto Loose = asLess(assuming(Second, First, GoesOn, L, Latch), GoesOn);
  if (!Strict || !Loose)
    return true;
  auto [Less, Counter, End] = *Strict;
  auto [AtMost, Next, SameEnd] = *Loose;
  if (ICmpInst::isLT(Less) && AtMost == CmpInst::getNonStrictPredicate(Less) &&
      End == SameEnd && match(Next, m_Add(m_Specific(Counter), m_One())))
    Latch.setCondition(First);
  return true;
}

bool simplifySteps(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    BasicBlock *Block = L->getLoopLatch();
    auto *Latch =
        Block ? dyn_cast<BranchInst>(Block->getTerminator()) : nullptr;
    if (!Latch || !L->isLoopExiting(Block))
      continue;
    bool GoesOn = Latch->getSuccessor(0) == L->getHeader();
    Changed |= dropSecondTest(*L, *Latch, GoesOn);
    for (PHINode &Phi : L->getHeader()->phis()) {
      Value *Old = Phi.getIncomingValueForBlock(Block);
      Value *New = assuming(Old, Latch->getCondition(), GoesOn, *L, *Latch);
      Phi.setIncomingValueForBlock(Block, New);
      Changed |= New != Old;
    }
  }
  return Changed;
}

} // namespace ptxforge

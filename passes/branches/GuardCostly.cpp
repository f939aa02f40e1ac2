// To LLVM a square root or a division is one instruction, which it runs before
// its test so as to turn a branch into a select. On a GPU it is a dozen, and a
// call for just those operands that the test was to keep out, such as negative
// ones. So one whose result counts only under a condition gets its branch back.
//
// LLVM also turns a choice among quotients into the quotient of a choice, even
// if it thus takes them into a loop. They go back in front of it.

#include "passes/Passes.h"
#include "passes/branches/Speculation.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/DomTreeUpdater.h"
#include "llvm/Analysis/LoopInfo.h"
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

/// That a condition has a value.
using Fact = std::pair<Value *, bool>;
using Facts = SmallVector<Fact, 4>;

/// Finds what must hold for a value to count.
class Relevance {
public:
  Facts ofValue(Instruction &I);

private:
  Facts ofUse(Use &U);
  DenseMap<Instruction *, Facts> Known;
  unsigned Budget = 64;
};

} // namespace

static void addFact(Facts &All, Value *Condition, bool Holds,
                    unsigned Depth = 4) {
  Value *Left = nullptr, *Right = nullptr;
  All.emplace_back(Condition, Holds);
  if (Depth &&
      (Holds ? match(Condition, m_LogicalAnd(m_Value(Left), m_Value(Right)))
             : match(Condition, m_LogicalOr(m_Value(Left), m_Value(Right)))))
    for (Value *Part : {Left, Right})
      addFact(All, Part, Holds, Depth - 1);
}

Facts Relevance::ofUse(Use &U) {
  auto &I = *cast<Instruction>(U.getUser());
  if (isa<PHINode>(I) || I.mayReadOrWriteMemory() ||
      !isSafeToSpeculativelyExecute(&I))
    return {};
  Facts All = ofValue(I);
  if (isa<SelectInst>(I) && U.getOperandNo() != 0)
    addFact(All, I.getOperand(0), U.getOperandNo() == 1);
  else if (match(&I, m_LogicalOp()) && isa<BinaryOperator>(I))
    addFact(All, I.getOperand(!U.getOperandNo()), match(&I, m_LogicalAnd()));
  return All;
}

Facts Relevance::ofValue(Instruction &I) {
  if (auto Found = Known.find(&I); Found != Known.end())
    return Found->second;
  if (Budget == 0 || I.use_empty())
    return {};
  --Budget;
  Facts Common = ofUse(*I.use_begin());
  for (Use &U : drop_begin(I.uses())) {
    Facts Own = Common.empty() ? Facts() : ofUse(U);
    erase_if(Common, [&](Fact F) { return !is_contained(Own, F); });
  }
  return Known[&I] = Common;
}

/// Whether \p V is ready before \p Costly, or is once the instructions in
/// \p Early have moved there.
static bool isReady(Value *V, Instruction &Costly, const DominatorTree &DT,
                    SmallVectorImpl<Instruction *> &Early, unsigned Depth = 3) {
  if (DT.dominates(V, &Costly))
    return true;
  auto &I = *cast<Instruction>(V);
  if (Depth == 0 || isCostly(I) || I.getParent() != Costly.getParent() ||
      I.mayReadFromMemory() || !isSafeToSpeculativelyExecute(&I) ||
      !all_of(I.operands(), [&](Value *Operand) {
        return isReady(Operand, Costly, DT, Early, Depth - 1);
      }))
    return false;
  if (!is_contained(Early, &I))
    Early.push_back(&I);
  return true;
}

static bool guard(Instruction &Costly, DominatorTree &DT) {
  for (auto [Condition, Holds] : Relevance().ofValue(Costly)) {
    SmallVector<Instruction *> Early;
    if (!isa<Instruction>(Condition) || !Condition->getType()->isIntegerTy() ||
        !isReady(Condition, Costly, DT, Early))
      continue;
    for (Instruction *I : Early) {
      I->moveBefore(Costly.getIterator());
      I->dropUBImplyingAttrsAndMetadata();
    }
    IRBuilder<> B(&Costly);
    Value *Test = frozen(B, Holds ? Condition : B.CreateNot(Condition));
    BasicBlock *Head = Costly.getParent();
    DomTreeUpdater Updater(DT, DomTreeUpdater::UpdateStrategy::Eager);
    Instruction *Then = SplitBlockAndInsertIfThen(
        Test, &Costly, /*Unreachable=*/false, nullptr, &Updater);
    B.SetInsertPoint(&Costly);
    PHINode *Result = B.CreatePHI(Costly.getType(), 2);
    Costly.replaceAllUsesWith(Result);
    Costly.moveBefore(Then->getIterator());
    Result->addIncoming(Constant::getNullValue(Costly.getType()), Head);
    Result->addIncoming(&Costly, Then->getParent());
    return true;
  }
  return false;
}

/// Whether \p V is one of a few invariants of \p L.
static bool choosesInvariant(Value *V, const Loop &L, unsigned Depth = 3) {
  auto *Choice = dyn_cast<SelectInst>(V);
  return L.isLoopInvariant(V) ||
         (Choice && Depth && Choice->hasOneUse() &&
          all_of(drop_begin(Choice->operands()), [&](Value *Arm) {
            return choosesInvariant(Arm, L, Depth - 1);
          }));
}

/// Has \p Arm choose among the results of \p Costly, in place of its operands.
static void applyToChoices(Use &Arm, Instruction &Costly, unsigned Operand,
                           const Loop &L) {
  if (!L.isLoopInvariant(Arm)) {
    auto &Choice = *cast<SelectInst>(Arm);
    Choice.copyFastMathFlags(FastMathFlags());
    for (Use &Inner : drop_begin(Choice.operands()))
      applyToChoices(Inner, Costly, Operand, L);
    return;
  }
  Instruction *Copy = Costly.clone();
  Copy->setOperand(Operand, Arm);
  Copy->dropUBImplyingAttrsAndMetadata();
  Copy->insertBefore(L.getLoopPredecessor()->getTerminator()->getIterator());
  Arm = Copy;
}

static bool hoistChoices(Instruction &Costly, const Loop *L) {
  if (!L || !L->getLoopPredecessor())
    return false;
  SmallVector<Use *, 2> Varying(make_pointer_range(make_filter_range(
      Costly.operands(), [&](Value *V) { return !L->isLoopInvariant(V); })));
  if (Varying.size() != 1 || !choosesInvariant(*Varying.front(), *L))
    return false;
  Use &Choice = *Varying.front();
  applyToChoices(Choice, Costly, Choice.getOperandNo(), *L);
  replaceAndErase(Costly, Choice);
  return true;
}

bool guardCostly(Function &F, FunctionAnalysisManager &FAM) {
  SmallVector<Instruction *> Found(
      make_pointer_range(make_filter_range(instructions(F), isCostly)));
  SmallVector<Instruction *> Left;
  for (Instruction *I : Found)
    if (!hoistChoices(
            *I, FAM.getResult<LoopAnalysis>(F).getLoopFor(I->getParent())))
      Left.push_back(I);
  bool Changed = Left.size() < Found.size();
  for (Instruction *I : Left)
    Changed |= guard(*I, FAM.getResult<DominatorTreeAnalysis>(F));
  return Changed;
}

} // namespace ptxforge

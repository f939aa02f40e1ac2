// `x.get(i)?` twice, or `if a && b`, is a row of branches to one place. ptxas
// predicates only a single branch over a short arm, and only then overlaps the
// arm's loads with what follows. So cheap tests that guard such an arm are all
// made, and branched on once.
//
// So are those that guard only a check, as in `partial_cmp(..).unwrap()`.
// And a row that only picks values, as `a > b || (a == b && i < j)` does,
// becomes selects from its end on.

#include "passes/Passes.h"
#include "passes/branches/Speculation.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

static BranchInst *twoWayBranch(BasicBlock *BB) {
  auto *Branch = BB ? dyn_cast<BranchInst>(BB->getTerminator()) : nullptr;
  return Branch && Branch->isConditional() ? Branch : nullptr;
}

/// Where \p Arm leads, if ptxas could predicate it once its checks are lifted.
static BasicBlock *endOfPredicated(BasicBlock *Arm) {
  constexpr size_t MaxSize = 16, MaxChecks = 4;
  size_t Size = 0;
  bool Loads = false;
  for (size_t Checks = 0; Checks <= MaxChecks && Arm->getSinglePredecessor();
       ++Checks) {
    for (Instruction &I : *Arm) {
      // A check's comparison and branch will not stay.
      if (++Size >= MaxSize + 2 * Checks || isCostly(I) || I.isIntDivRem() ||
          isConvergent(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
        return nullptr;
      Loads |= isa<LoadInst>(I);
    }
    std::optional<Check> C = findCheck(*Arm);
    if (!C)
      return Loads ? Arm->getSingleSuccessor() : nullptr;
    Arm = C->passed();
  }
  return nullptr;
}

/// Makes the test before \p Arm in the block before that, if both skip to the
/// end of the arm. What it moves is taken from \p Budget.
static bool mergeOnce(BasicBlock &Arm, BasicBlock *Join, unsigned &Budget) {
  BasicBlock *Test = Arm.getSinglePredecessor(),
             *Head = Test->getSinglePredecessor();
  BranchInst *Outer = twoWayBranch(Head), *Inner = twoWayBranch(Test);
  std::optional<unsigned> Cost = costOfSpeculating(*Test);
  if (!Outer || !Inner || !Cost || *Cost > Budget ||
      !is_contained(successors(Outer), Join) ||
      !is_contained(successors(Inner), Join) ||
      any_of(Join->phis(), [&](PHINode &Phi) {
        return Phi.getIncomingValueForBlock(Head) !=
               Phi.getIncomingValueForBlock(Test);
      }))
    return false;
  Budget -= *Cost;
  speculate(*Test);
  IRBuilder<> B(Outer);
  auto Enters = [&](BranchInst *Branch) {
    return Branch->getSuccessor(0) == Join ? B.CreateNot(Branch->getCondition())
                                           : Branch->getCondition();
  };
  Value *First = Enters(Outer);
  B.CreateCondBr(B.CreateLogicalAnd(First, Enters(Inner)), &Arm, Join);
  Outer->eraseFromParent();
  Arm.replacePhiUsesWith(Test, Head);
  DeleteDeadBlock(Test, nullptr, /*KeepOneInputPHIs=*/true);
  return true;
}

/// If \p Test is an arm that does little but check, makes the block before it
/// do that, and choose between their values.
static bool mergeCheck(BasicBlock &Test) {
  constexpr unsigned MaxSpeculated = 4;
  std::optional<Check> C = findCheck(Test);
  BasicBlock *Head = Test.getSinglePredecessor();
  BranchInst *Outer = twoWayBranch(Head);
  if (!C || !Outer || !is_contained(successors(Outer), C->passed()) ||
      C->passed() == &Test ||
      costOfSpeculating(Test).value_or(UINT_MAX) > MaxSpeculated)
    return false;
  speculate(Test);
  IRBuilder<> B(Outer);
  Value *Enters = Outer->getSuccessor(0) == &Test
                      ? Outer->getCondition()
                      : B.CreateNot(Outer->getCondition());
  for (PHINode &Phi : C->passed()->phis())
    Phi.setIncomingValueForBlock(
        Head, B.CreateSelect(Enters, Phi.getIncomingValueForBlock(&Test),
                             Phi.getIncomingValueForBlock(Head)));
  for (PHINode &Phi : C->failed()->phis())
    Phi.addIncoming(Phi.getIncomingValueForBlock(&Test), Head);
  Value *Condition = C->Branch->getCondition();
  B.CreateCondBr(B.CreateLogicalAnd(Enters, C->PassesOn ? B.CreateNot(Condition)
                                                        : Condition),
                 C->failed(), C->passed(),
                 MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  Outer->eraseFromParent();
  DeleteDeadBlock(&Test, nullptr, /*KeepOneInputPHIs=*/true);
  return true;
}

/// If \p Arm is the last of several ways to one place, and does little, makes
/// the block before it choose between their values. Returns that block.
static BasicBlock *mergeLastArm(BasicBlock &Arm, bool MayBeOnly) {
  constexpr unsigned MaxCost = 16;
  BasicBlock *Head = Arm.getSinglePredecessor(),
             *Join = Arm.getSingleSuccessor();
  BranchInst *Fork = twoWayBranch(Head);
  if (!Fork || !Join || !is_contained(successors(Fork), Join) ||
      (!MayBeOnly && !Join->hasNPredecessorsOrMore(3)))
    return nullptr;
  auto Differing = make_filter_range(Join->phis(), [&](PHINode &Phi) {
    return Phi.getIncomingValueForBlock(Head) !=
           Phi.getIncomingValueForBlock(&Arm);
  });
  std::optional<unsigned> Cost = costOfSpeculating(Arm);
  if (!Cost || *Cost + range_size(Differing) > MaxCost)
    return nullptr;
  speculate(Arm);
  IRBuilder<> B(Fork);
  auto Via = [&](PHINode &Phi, unsigned Way) {
    return Phi.getIncomingValueForBlock(Fork->getSuccessor(Way) == Join ? Head
                                                                        : &Arm);
  };
  for (PHINode &Phi : Differing)
    Phi.setIncomingValueForBlock(
        Head, B.CreateSelect(Fork->getCondition(), Via(Phi, 0), Via(Phi, 1)));
  B.CreateBr(Join);
  Fork->eraseFromParent();
  DeleteDeadBlock(&Arm, nullptr, /*KeepOneInputPHIs=*/true);
  return Head;
}

bool mergeConditions(Function &F, FunctionAnalysisManager &) {
  constexpr unsigned MaxSpeculated = 12;
  bool Changed = false;
  for (BasicBlock &BB : make_early_inc_range(F))
    Changed |= mergeCheck(BB);
  for (const WeakVH &Last : SmallVector<WeakVH>(make_pointer_range(F))) {
    auto *Arm = cast_or_null<BasicBlock>(Last);
    for (bool InRow = false; Arm && (Arm = mergeLastArm(*Arm, InRow));
         InRow = true)
      Changed = true;
  }
  SmallVector<std::pair<WeakVH, BasicBlock *>> Arms;
  for (BasicBlock &BB : F)
    if (BasicBlock *Join = endOfPredicated(&BB))
      Arms.emplace_back(&BB, Join);
  for (auto &[Arm, Join] : Arms)
    for (unsigned Budget = MaxSpeculated;
         Arm && mergeOnce(*cast<BasicBlock>(Arm), Join, Budget);)
      Changed = true;
  return Changed;
}

} // namespace ptxforge

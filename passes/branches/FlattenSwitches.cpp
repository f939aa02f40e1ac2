// A `match` whose arms only pick values divides a warp for next to no work.
// Worse, ptxas brings the threads together again only where all arms meet, so
// if one arm leaves, as for `None`, what follows the others runs once for each.
// The cheap arms that meet at once become selects, behind one branch.
//
// The backend also tests for a default that cannot be, and makes it an exit.

#include "passes/Passes.h"
#include "passes/branches/Speculation.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

/// Makes the last case the default.
static void dropDefault(SwitchInst &Switch) {
  Switch.getDefaultDest()->removePredecessor(Switch.getParent(),
                                             /*KeepOneInputPHIs=*/true);
  SwitchInst::CaseIt Last = std::prev(Switch.case_end());
  Switch.setDefaultDest(Last->getCaseSuccessor());
  Switch.setMetadata(LLVMContext::MD_prof, nullptr);
  Switch.removeCase(Last);
}

/// Where a successor of a switch leads without real work.
static BasicBlock *endOfArm(BasicBlock *Arm) {
  return Arm->getSingleSuccessor() && costOfSpeculating(*Arm)
             ? Arm->getSingleSuccessor()
             : Arm;
}

/// The block where several ways of \p Switch meet, if selects are cheaper than
/// the branches to it.
static BasicBlock *findMeeting(SwitchInst &Switch) {
  constexpr unsigned MaxCases = 16, MaxCost = 24;
  if (Switch.getNumCases() > MaxCases)
    return nullptr;
  SmallMapVector<BasicBlock *, SmallSetVector<BasicBlock *, 4>, 4> Arms;
  for (BasicBlock *Arm : successors(&Switch))
    Arms[endOfArm(Arm)].insert(Arm);
  for (auto &[Join, Own] : Arms) {
    unsigned Cost = 0;
    for (BasicBlock *Arm : Own)
      Cost += (Arm == Join ? 0 : *costOfSpeculating(*Arm)) + 1;
    for (PHINode &Phi : Join->phis()) {
      SmallPtrSet<Value *, 4> Values;
      for (BasicBlock *Arm : Own)
        Values.insert(Phi.getIncomingValueForBlock(
            Arm == Join ? Switch.getParent() : Arm));
      Cost += Values.size() - 1;
    }
    if (Cost <= MaxCost && count_if(successors(&Switch), [&](BasicBlock *Arm) {
                             return Own.contains(Arm);
                           }) > 1)
      return Join;
  }
  return nullptr;
}

static void flatten(SwitchInst &Switch, BasicBlock &Join) {
  BasicBlock *Head = Switch.getParent();
  IRBuilder<> B(&Switch);
  auto Meets = [&](BasicBlock *Arm) { return endOfArm(Arm) == &Join; };
  bool DefaultMeets = Meets(Switch.getDefaultDest());

  // Each arm with its condition. The first one's is not needed.
  SmallMapVector<BasicBlock *, Value *, 8> Arms;
  if (DefaultMeets)
    Arms[Switch.getDefaultDest()] = B.getFalse();
  Value *Listed = B.getFalse();
  for (auto Case : Switch.cases()) {
    Value *Is = B.CreateICmpEQ(Switch.getCondition(), Case.getCaseValue());
    BasicBlock *Arm = Case.getCaseSuccessor();
    if (Meets(Arm) != DefaultMeets)
      Listed = B.CreateOr(Is, Listed);
    if (Meets(Arm))
      Arms[Arm] = Arms.contains(Arm) ? B.CreateOr(Arms[Arm], Is) : Is;
  }
  for (BasicBlock *Arm : Arms.keys())
    if (Arm != &Join)
      speculate(*Arm);

  auto *Chooser =
      BasicBlock::Create(B.getContext(), "", Head->getParent(), &Join);
  B.SetInsertPoint(Chooser);
  for (PHINode &Phi : Join.phis()) {
    Value *Chosen = nullptr;
    for (auto [Arm, Taken] : Arms) {
      Value *Own = Phi.getIncomingValueForBlock(Arm == &Join ? Head : Arm);
      Chosen =
          Chosen && Chosen != Own ? B.CreateSelect(Taken, Own, Chosen) : Own;
    }
    Phi.addIncoming(Chosen, Chooser);
  }
  B.CreateBr(&Join);

  // The other ways keep the switch.
  BasicBlock *Rest = Head->splitBasicBlock(&Switch);
  ReplaceInstWithInst(Head->getTerminator(),
                      BranchInst::Create(DefaultMeets ? Rest : Chooser,
                                         DefaultMeets ? Chooser : Rest,
                                         Listed));
  Switch.setMetadata(LLVMContext::MD_prof, nullptr);
  for (auto Case = Switch.case_begin(); Case != Switch.case_end();) {
    if (!Arms.contains(Case->getCaseSuccessor())) {
      ++Case;
      continue;
    }
    Case->getCaseSuccessor()->removePredecessor(Rest,
                                                /*KeepOneInputPHIs=*/true);
    Case = Switch.removeCase(Case);
  }
  if (DefaultMeets && Switch.getNumCases())
    dropDefault(Switch);
}

static SmallVector<SwitchInst *> switchesOf(Function &F) {
  SmallVector<SwitchInst *> All;
  for (BasicBlock &BB : F)
    if (auto *Switch = dyn_cast<SwitchInst>(BB.getTerminator()))
      All.push_back(Switch);
  return All;
}

bool flattenSwitches(Function &F, FunctionAnalysisManager &) {
  bool Changed = false;
  for (SwitchInst *Switch : switchesOf(F)) {
    if (Switch->defaultDestUnreachable() && Switch->getNumCases()) {
      dropDefault(*Switch);
      Changed = true;
    }
    if (BasicBlock *Join = findMeeting(*Switch)) {
      flatten(*Switch, *Join);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge

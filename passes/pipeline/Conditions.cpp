#include "passes/pipeline/Conditions.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

// In a larger function, some of LLVM's passes would take time in the square or
// the cube of these.
static constexpr ptrdiff_t MostAssumptions = 128, MostComparisons = 2048,
                           MostCases = 2048, MostBlocks = 2048;

bool isHot(Function &F, FunctionAnalysisManager &) { return !F.hasMinSize(); }

bool hasLoops(Function &F, FunctionAnalysisManager &FAM) {
  return !FAM.getResult<LoopAnalysis>(F).empty();
}

bool hasManyBlocks(Function &F, FunctionAnalysisManager &) {
  return std::ssize(F) > MostBlocks;
}

bool hasManyAssumptions(Function &F, FunctionAnalysisManager &FAM) {
  return count_if(instructions(F), IsaPred<AssumeInst>) >
         (hasManyBlocks(F, FAM) ? 0 : MostAssumptions);
}

bool hasFewComparisons(Function &F, FunctionAnalysisManager &) {
  return count_if(instructions(F), IsaPred<ICmpInst>) <= MostComparisons;
}

bool hasFewCases(Function &F, FunctionAnalysisManager &) {
  return all_of(F, [](BasicBlock &BB) {
    return BB.getTerminator()->getNumSuccessors() <= MostCases + 1;
  });
}

bool hasLoopsToSpeedUp(Function &F, FunctionAnalysisManager &FAM) {
  return !F.hasOptSize() && hasLoops(F, FAM);
}

bool usesStack(Function &F, FunctionAnalysisManager &) {
  return any_of(F.front(), IsaPred<AllocaInst>);
}

bool hasUnmarkedPointers(Function &F, FunctionAnalysisManager &) {
  return isKernel(F) &&
         any_of(make_second_range(findHostPointers(F)), [](auto &Copies) {
           return any_of(Copies, [](Value *Pointer) {
             return !all_of(Pointer->users(),
                            IsaPred<AddrSpaceCastInst, ICmpInst>);
           });
         });
}

bool callsItself(Function &F, FunctionAnalysisManager &) {
  return any_of(instructions(F), [&](const Instruction &I) {
    return isa<CallInst>(I) && cast<CallInst>(I).getCalledOperand() == &F;
  });
}

bool callsLocalObjects(Function &F, FunctionAnalysisManager &FAM) {
  auto StoresTable = [](Instruction &I) {
    auto *Table =
        isa<StoreInst>(I) ? dyn_cast<GlobalVariable>(I.getOperand(0)) : nullptr;
    return Table && Table->isConstant() &&
           isa<AllocaInst>(getUnderlyingObject(I.getOperand(1))) &&
           any_of(referencesOf(*Table), IsaPred<Function>);
  };
  return !F.hasOptSize() && usesStack(F, FAM) &&
         any_of(instructions(F), StoresTable) &&
         any_of(instructions(F), [&](Instruction &I) {
           return isa<CallBase>(I) && cast<CallBase>(I).isIndirectCall() &&
                  FAM.getResult<LoopAnalysis>(F).getLoopFor(I.getParent());
         });
}

bool onlyComputesNumber(Function &F, FunctionAnalysisManager &) {
  Type *T = F.getReturnType();
  return F.size() > 1 && T->getScalarSizeInBits() > 1;
}

} // namespace ptxforge

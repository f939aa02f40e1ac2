// A slice iterator finds its length as `end - start`. rustc passes a kernel its
// slices as integers, so the start is a number while the end is a pointer made
// from it, and LLVM does not see that the difference is the length. This puts
// the offsets of that pointer in its place.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/Utils/Local.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// The steps by which \p Pointer is made from the address \p Start, if it is.
static std::optional<SmallVector<GEPOperator *, 2>> stepsFrom(Value *Start,
                                                              Value *Pointer) {
  constexpr size_t MaxSteps = 4;
  SmallVector<GEPOperator *, 2> Steps;
  while (isa<GEPOperator>(Pointer) && Steps.size() < MaxSteps) {
    Steps.push_back(cast<GEPOperator>(Pointer));
    Pointer = Steps.back()->getPointerOperand();
  }
  if (!match(Pointer, m_IntToPtr(m_Specific(Start))))
    return std::nullopt;
  return Steps;
}

bool foldSliceLengths(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *End = nullptr, *Start = nullptr;
    if (!I.getType()->isIntegerTy(64) ||
        !match(&I, m_Sub(m_PtrToInt(m_Value(End)), m_Value(Start))))
      continue;
    auto Steps = stepsFrom(Start, End);
    if (!Steps)
      continue;
    IRBuilder<> B(&I);
    Value *Length = B.getInt64(0);
    for (GEPOperator *Step : *Steps)
      Length = B.CreateAdd(emitGEPOffset(&B, F.getDataLayout(), Step), Length);
    replaceAndErase(I, Length);
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

// LLVM leaves Rust's `i.clamp(0, n)` as `i < 0 ? 0 : min(i, n)`. As a maximum
// and a minimum it takes half the instructions, and its range is plain to see.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

bool foldClamps(Function &F, FunctionAnalysisManager &FAM) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *X = nullptr, *Min = nullptr, *High = nullptr;
    if (!match(&I,
               m_Select(m_SpecificICmp(CmpInst::ICMP_SLT, m_Value(X), m_Zero()),
                        m_Zero(), m_Value(Min))))
      continue;
    // `clamp` asserts that its bounds are in order.
    if (!match(Min, m_c_UMin(m_Specific(X), m_Value(High))) &&
        !(match(Min, m_c_SMin(m_Specific(X), m_Value(High))) &&
          FAM.getResult<LazyValueAnalysis>(F)
              .getConstantRange(High, &I, /*UndefAllowed=*/false)
              .isAllNonNegative()))
      continue;
    IRBuilder<> B(&I);
    Value *Low = B.CreateBinaryIntrinsic(Intrinsic::smax, X,
                                         Constant::getNullValue(I.getType()));
    // The choice hid whether the bound is poison.
    replaceAndErase(
        I, B.CreateBinaryIntrinsic(Intrinsic::umin, Low, B.CreateFreeze(High)));
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

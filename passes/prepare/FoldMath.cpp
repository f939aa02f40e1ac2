// Does for unoptimized Rust what rustc's optimizer would have done to math on
// constants, such as `x.powf(2.0)`. Once that is a call to a library, it is
// slow and no longer exact.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/ConstantFolding.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static Value *foldPower(IntrinsicInst &Power) {
  IRBuilder<> B(&Power);
  Value *X = Power.getArgOperand(0), *Exponent = Power.getArgOperand(1);
  if (match(Exponent, m_SpecificFP(1)))
    return X;
  if (match(Exponent, m_SpecificFP(2)))
    return B.CreateFMul(X, X);
  if (match(Exponent, m_SpecificFP(-1)))
    return B.CreateFDiv(ConstantFP::get(X->getType(), 1), X);
  return nullptr;
}

void foldMath(Module &M, PassContext &Ctx) {
  for (Function &F : M) {
    if (!Ctx.Options.optimizes() || !F.hasFnAttribute(RustAttribute))
      continue;
    for (Instruction &I : make_early_inc_range(instructions(F))) {
      if (!isa<IntrinsicInst>(I) || !I.getType()->isFPOrFPVectorTy())
        continue;
      Value *Folded = ConstantFoldInstruction(&I, M.getDataLayout());
      if (!Folded && intrinsicOf(I) == Intrinsic::pow)
        Folded = foldPower(cast<IntrinsicInst>(I));
      if (Folded)
        replaceAndErase(I, Folded);
    }
  }
}

} // namespace ptxforge

// CUDA's __half2 is a struct, which LLVM builds with a shift and an `or`. ptxas
// converts two floats to halves in one instruction only if the results are
// packed by `mov.b32 r, {a, b}`, which is what a vector becomes.

#include "passes/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// CUDA's headers compute halves in inline PTX, as 16-bit integers.
static bool mayBeHalf(const Value *V) {
  const auto *Call = dyn_cast<CallInst>(V);
  return V->getType()->isIntegerTy(16) &&
         (isa<BitCastInst>(V) || (Call && Call->isInlineAsm()));
}

bool packHalves(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    Value *Low = nullptr, *High = nullptr;
    if (!I.getType()->isIntegerTy(32) ||
        !match(&I, m_c_Or(m_Shl(m_ZExt(m_Value(High)), m_SpecificInt(16)),
                          m_ZExt(m_Value(Low)))) ||
        !mayBeHalf(Low) || !mayBeHalf(High))
      continue;
    IRBuilder<> B(&I);
    Value *Pair = B.CreateInsertElement(FixedVectorType::get(Low->getType(), 2),
                                        Low, uint64_t(0));
    I.replaceAllUsesWith(
        B.CreateBitCast(B.CreateInsertElement(Pair, High, 1), I.getType()));
    I.eraseFromParent();
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

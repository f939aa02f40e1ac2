// LLVM's InstCombine never finishes with an atomic load of a vector.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static bool isVectorAtomicLoad(const Instruction &I) {
  return isa<LoadInst>(I) && I.isAtomic() &&
         isa<FixedVectorType>(I.getType()) &&
         !I.getType()->isPtrOrPtrVectorTy();
}

static void loadAsInteger(LoadInst &Load) {
  IRBuilder<> B(&Load);
  LoadInst *Bits = B.CreateAlignedLoad(
      B.getIntNTy(Load.getType()->getPrimitiveSizeInBits()),
      Load.getPointerOperand(), Load.getAlign(), Load.isVolatile());
  Bits->setAtomic(Load.getOrdering(), Load.getSyncScopeID());
  replaceAndErase(Load, B.CreateBitCast(Bits, Load.getType()));
}

void lowerVectorAtomicLoads(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, isVectorAtomicLoad))
    loadAsInteger(cast<LoadInst>(*I));
}

} // namespace ptxforge

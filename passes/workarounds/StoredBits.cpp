// Lanes of less than a byte are packed in memory. Where such a vector was cut
// from one that fits a register, LLVM's backend stores the low bytes of that
// register instead. No version is known to be free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static bool storesOddLanes(const Instruction &I) {
  const auto *Vector =
      isa<StoreInst>(I) ? dyn_cast<FixedVectorType>(I.getOperand(0)->getType())
                        : nullptr;
  return Vector && Vector->getScalarSizeInBits() % 8 != 0;
}

void packStoredBits(Module &M, PassContext &) {
  for (Instruction *Store : findInstructions(M, storesOddLanes)) {
    IRBuilder<> B(Store);
    Value *Lanes = Store->getOperand(0);
    auto *Vector = cast<FixedVectorType>(Lanes->getType());
    Type *Whole = B.getIntNTy(Vector->getPrimitiveSizeInBits());
    // The backend would fold a bitcast into the store.
    Value *Bits = Constant::getNullValue(Whole);
    for (uint64_t Lane : seq(Vector->getNumElements())) {
      Value *Part = B.CreateZExt(
          B.CreateFreeze(B.CreateExtractElement(Lanes, Lane)), Whole);
      Bits = B.CreateOr(B.CreateShl(Part, Lane * Vector->getScalarSizeInBits()),
                        Bits);
    }
    Store->setOperand(0, Bits);
  }
}

} // namespace ptxforge

// LLVM 22's InstCombine takes the product of lanes that are each 0 or -1 for 0
// or 1, which is wrong for an odd number of them. LLVM 23's does not.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static unsigned lanesMultipliedBy(const Instruction &I) {
  const auto *Vector =
      intrinsicOf(I) == Intrinsic::vector_reduce_mul
          ? dyn_cast<FixedVectorType>(I.getOperand(0)->getType())
          : nullptr;
  return Vector ? Vector->getNumElements() : 0;
}

void lowerOddProducts(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(
           M, [](Instruction &I) { return lanesMultipliedBy(I) % 2 != 0; })) {
    IRBuilder<> B(I);
    Value *Product = ConstantInt::get(I->getType(), 1);
    for (uint64_t Lane : seq(lanesMultipliedBy(*I)))
      Product =
          B.CreateMul(Product, B.CreateExtractElement(I->getOperand(0), Lane));
    replaceAndErase(*I, Product);
  }
}

} // namespace ptxforge

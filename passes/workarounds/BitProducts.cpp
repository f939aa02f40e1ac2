// LLVM's backend takes the upper bit of a two-bit product of single bits for a
// high multiplication of i1, for which it has no instruction, and aborts. No
// version is known to be free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static bool isTwoBitProduct(const Instruction &I) {
  return I.getOpcode() == Instruction::Mul &&
         I.getType()->isIntOrIntVectorTy(2);
}

void foldBitProducts(Module &M, PassContext &) {
  for (Instruction *Product : findInstructions(M, isTwoBitProduct)) {
    // The sum of x, and of 2x, where y has the bit for it.
    IRBuilder<> B(Product);
    Value *X = Product->getOperand(0), *Y = Product->getOperand(1);
    Value *Once = B.CreateAnd(X, B.CreateAShr(B.CreateShl(Y, 1), 1));
    Value *Twice = B.CreateAnd(B.CreateShl(X, 1), Y);
    replaceAndErase(*Product, B.CreateAdd(Once, Twice));
  }
}

} // namespace ptxforge

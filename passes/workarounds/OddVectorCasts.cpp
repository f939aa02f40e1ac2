// In a cast of a vector whose lanes straddle words, LLVM's InstCombine takes
// the wrong bits. No version is known to be free of this.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static bool isOddVectorCast(const Instruction &I) {
  return isa<BitCastInst>(I) &&
         isa<FixedVectorType>(I.getOperand(0)->getType()) &&
         I.getOperand(0)->getType()->isIntOrIntVectorTy() &&
         !isPowerOf2_32(I.getOperand(0)->getType()->getScalarSizeInBits());
}

static void joinLanes(Instruction &Cast) {
  IRBuilder<> B(&Cast);
  auto *From = cast<FixedVectorType>(Cast.getOperand(0)->getType());
  Type *Whole = B.getIntNTy(From->getPrimitiveSizeInBits());
  Value *Bits = Constant::getNullValue(Whole);
  for (uint64_t Lane : seq(From->getNumElements())) {
    Value *Part =
        B.CreateZExt(B.CreateExtractElement(Cast.getOperand(0), Lane), Whole);
    Bits =
        B.CreateOr(B.CreateShl(Part, Lane * From->getScalarSizeInBits()), Bits);
  }
  replaceAndErase(Cast, B.CreateBitCast(Bits, Cast.getType()));
}

void lowerOddVectorCasts(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, isOddVectorCast))
    joinLanes(*I);
}

} // namespace ptxforge

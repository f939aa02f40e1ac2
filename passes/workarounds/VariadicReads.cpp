// LLVM 22's backend lowers va_arg as if the generic address of the arguments
// were a local one. LLVM 23's does not.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

static void lowerVariadicRead(VAArgInst &Read) {
  IRBuilder<> B(&Read);
  const DataLayout &DL = Read.getDataLayout();
  Value *List = Read.getPointerOperand();
  Value *Next = B.CreateLoad(B.getPtrTy(), List);
  Value *Padding =
      B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Next, B.getInt64Ty())),
                  DL.getABITypeAlign(Read.getType()).value() - 1);
  Next = B.CreatePtrAdd(Next, Padding);
  Value *Size =
      B.getInt64(DL.getTypeAllocSize(Read.getType()).getKnownMinValue());
  B.CreateStore(B.CreatePtrAdd(Next, Size), List);
  replaceAndErase(Read, B.CreateLoad(Read.getType(), Next));
}

void lowerVariadicReads(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, IsaPred<VAArgInst>))
    lowerVariadicRead(cast<VAArgInst>(*I));
}

} // namespace ptxforge

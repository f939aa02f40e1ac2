// LLVM's backend passes a `byval` argument field by field, takes neighbouring
// fields of type i1 for one vector, and stores only its first byte. No version
// is known to be free of this.
//
// PTX knows only the size and the alignment, so the type becomes an array of
// bytes.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/InstrTypes.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool holdsPartOfByte(Type *T) {
  return T->isIntegerTy() ? T->getIntegerBitWidth() % 8 != 0
                          : any_of(T->subtypes(), holdsPartOfByte);
}

static AttributeList asBytes(AttributeList List, unsigned Params,
                             const Module &M) {
  const DataLayout &DL = M.getDataLayout();
  for (unsigned Index : seq(Params)) {
    Type *T = List.getParamByValType(Index);
    if (!T || !holdsPartOfByte(T))
      continue;
    AttrBuilder Bytes(M.getContext());
    Bytes.addByValAttr(ArrayType::get(Type::getInt8Ty(M.getContext()),
                                      DL.getTypeAllocSize(T)));
    Bytes.addAlignmentAttr(
        List.getParamAlignment(Index).value_or(DL.getABITypeAlign(T)));
    List = List.addParamAttributes(M.getContext(), Index, Bytes);
  }
  return List;
}

void passBitsAsBytes(Module &M, PassContext &) {
  for (Function &F : M)
    if (!isKernel(F))
      F.setAttributes(asBytes(F.getAttributes(), F.arg_size(), M));
  for (Instruction *I : findInstructions(M, IsaPred<CallBase>)) {
    auto &Call = cast<CallBase>(*I);
    Call.setAttributes(asBytes(Call.getAttributes(), Call.arg_size(), M));
  }
}

} // namespace ptxforge

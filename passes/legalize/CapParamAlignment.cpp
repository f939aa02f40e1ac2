// ptxas allows a parameter of a device function an alignment of at most 128.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr Align MaxParamAlign = Align::Constant<128>();

static bool isOveraligned(AttributeList Attributes, unsigned Index) {
  return Attributes.hasParamAttr(Index, Attribute::ByVal) &&
         Attributes.getParamAlignment(Index).valueOrOne() > MaxParamAlign;
}

template <typename FunctionOrCall>
static void capAlignments(FunctionOrCall &X) {
  for (unsigned Index : seq<unsigned>(X.arg_size()))
    if (isOveraligned(X.getAttributes(), Index))
      X.addParamAttr(
          Index, Attribute::getWithAlignment(X.getContext(), MaxParamAlign));
}

/// The body still gets the alignment that it was promised.
static void copyOveralignedParams(Function &F) {
  for (Argument &Arg : F.args()) {
    if (F.empty() || !isOveraligned(F.getAttributes(), Arg.getArgNo()))
      continue;
    IRBuilder<> B(&F.front(), F.front().begin());
    Type *T = Arg.getParamByValType();
    AllocaInst *Copy = B.CreateAlloca(T);
    Copy->setAlignment(Arg.getParamAlign().valueOrOne());
    Arg.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Copy->getAlign(), &Arg, MaxParamAlign,
                   F.getDataLayout().getTypeAllocSize(T));
  }
  capAlignments(F);
}

void capParamAlignment(Module &M, PassContext &) {
  for (Instruction *Call : findInstructions(M, IsaPred<CallInst>))
    capAlignments(cast<CallInst>(*Call));
  for (Function &F : M)
    if (!isKernel(F))
      copyOveralignedParams(F);
}

} // namespace ptxforge

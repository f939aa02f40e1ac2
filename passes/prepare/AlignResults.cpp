// nvcc and rustc give a result the alignment of its type in the source. Clang
// leaves it to the backend, which sees only the fields. A call through a
// pointer, or one that nvlink resolves, needs both sides to agree.

#include "passes/prepare/Frontends.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void alignResults(Module &M, const StructAlignments &Alignments) {
  auto Apply = [&](auto &FunctionOrCall, Type *Result) {
    auto Wanted = Alignments.find(Result);
    if (Wanted != Alignments.end() &&
        Wanted->second != M.getDataLayout().getABITypeAlign(Result))
      FunctionOrCall.addRetAttr(
          Attribute::getWithStackAlignment(M.getContext(), Wanted->second));
  };
  for (Function &F : M) {
    Apply(F, F.getReturnType());
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallInst>(&I); Call && Call->isIndirectCall())
        Apply(*Call, Call->getType());
  }
}

} // namespace ptxforge

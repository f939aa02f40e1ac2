// A load or store of a wmma matrix is slower through a generic address, and
// InferAddressSpaces does not know these intrinsics. So where a matrix is known
// to be in shared or global memory, its address is cast to that space, and
// InferAddressSpaces then carries the cast up to where the address comes from.

#include "passes/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Operator.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

/// The space that all sources of \p Pointer have, or else the generic one.
static unsigned spaceOfSources(const Value *Pointer) {
  unsigned Space = ADDRESS_SPACE_GENERIC;
  SmallPtrSet<const Value *, 16> Seen;
  SmallVector<const Value *> Work = {Pointer};
  while (!Work.empty()) {
    const Value *V = Work.pop_back_val();
    if (!Seen.insert(V).second)
      continue;
    if (const auto *Step = dyn_cast<GEPOperator>(V)) {
      Work.push_back(Step->getPointerOperand());
    } else if (const auto *Phi = dyn_cast<PHINode>(V)) {
      append_range(Work, Phi->incoming_values());
    } else if (const auto *Choice = dyn_cast<SelectInst>(V)) {
      append_values(Work, Choice->getTrueValue(), Choice->getFalseValue());
    } else if (const auto *Cast = dyn_cast<AddrSpaceCastOperator>(V);
               Cast && (Space == ADDRESS_SPACE_GENERIC ||
                        Space == Cast->getSrcAddressSpace())) {
      Space = Cast->getSrcAddressSpace();
    } else {
      return ADDRESS_SPACE_GENERIC;
    }
  }
  return Space;
}

bool placeMatrices(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    // There is an intrinsic for each shape, layout and type.
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    if (!Call ||
        !Call->getCalledFunction()->getName().starts_with("llvm.nvvm.wmma.") ||
        Call->getArgOperand(0)->getType() !=
            PointerType::get(F.getContext(), 0))
      continue;
    Value *Address = Call->getArgOperand(0);
    unsigned Space = spaceOfSources(Address);
    if (Space != ADDRESS_SPACE_SHARED && Space != ADDRESS_SPACE_GLOBAL)
      continue;
    IRBuilder<> B(Call);
    Call->setArgOperand(0, B.CreateAddrSpaceCast(Address, B.getPtrTy(Space)));
    Call->setCalledFunction(Intrinsic::getOrInsertDeclaration(
        F.getParent(), Call->getIntrinsicID(), {B.getPtrTy(Space)}));
    Changed = true;
  }
  return Changed;
}

} // namespace ptxforge

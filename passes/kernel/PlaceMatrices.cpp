// A load or store of a matrix is slower through a generic address, and
// InferAddressSpaces knows neither wmma's intrinsics nor inline PTX. So where a
// matrix is known to be in shared or global memory, its address is cast to that
// space, and InferAddressSpaces then carries the cast up to where the address
// comes from.

#include "passes/Passes.h"
#include "passes/utils/InlinePtx.h"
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

static bool isGeneric(const Value *V) {
  return V->getType() == PointerType::get(V->getContext(), 0);
}

static bool placeWmma(IntrinsicInst &Call) {
  // There is an intrinsic for each shape, layout and type.
  if (!Call.getCalledFunction()->getName().starts_with("llvm.nvvm.wmma.") ||
      !isGeneric(Call.getArgOperand(0)))
    return false;
  Value *Address = Call.getArgOperand(0);
  unsigned Space = spaceOfSources(Address);
  if (Space != ADDRESS_SPACE_SHARED && Space != ADDRESS_SPACE_GLOBAL)
    return false;
  IRBuilder<> B(&Call);
  Call.setArgOperand(0, B.CreateAddrSpaceCast(Address, B.getPtrTy(Space)));
  Call.setCalledFunction(Intrinsic::getOrInsertDeclaration(
      Call.getModule(), Call.getIntrinsicID(), {B.getPtrTy(Space)}));
  return true;
}

/// `ldmatrix` and `stmatrix` reach no memory but shared, whatever their
/// address.
static bool placeInline(const InlineAddress &Address) {
  StringRef Text = Address.text().trim();
  StringRef Opcode = Text.take_front(Text.find_first_of(" \t\n{["));
  if (!(Opcode.starts_with("ldmatrix.") || Opcode.starts_with("stmatrix.")) ||
      Text.contains(".shared") || Text.find(';') != Text.size() - 1 ||
      !isGeneric(Address.pointer()))
    return false;
  // The space comes after the shape and the count, and before the types.
  size_t Types = std::min(Opcode.find(".b"), Opcode.size());
  IRBuilder<> B(Address.Call);
  Address.replace(
      (Text.take_front(Types) + ".shared" + Text.drop_front(Types)).str(),
      B.CreateAddrSpaceCast(Address.pointer(),
                            B.getPtrTy(ADDRESS_SPACE_SHARED)));
  return true;
}

bool placeMatrices(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    if (auto *Intrinsic = dyn_cast<IntrinsicInst>(&I))
      Changed |= placeWmma(*Intrinsic);
    else if (auto *Call = dyn_cast<CallInst>(&I))
      for (const InlineAddress &Address : inlineAddresses(*Call))
        Changed |= placeInline(Address);
  }
  return Changed;
}

} // namespace ptxforge

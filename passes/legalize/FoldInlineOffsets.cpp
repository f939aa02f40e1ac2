// A load takes a constant offset for nothing, but an address that is an operand
// of inline PTX is computed apart, and in a loop each takes two registers.
// Where the text uses the operand only as `[$1]`, the offset moves into it:
// `[$1+64]`.

#include "passes/Passes.h"
#include "passes/utils/InlinePtx.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool foldOffset(const InlineAddress &Address) {
  auto *Step = dyn_cast<GetElementPtrInst>(Address.pointer());
  if (!Step)
    return false;
  const DataLayout &DL = Step->getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(Step->getType()), 0);
  // The shortest offset of any instruction.
  constexpr unsigned OffsetBits = 24;
  if (!Step->accumulateConstantOffset(DL, Offset) ||
      !Offset.isSignedIntN(OffsetBits))
    return false;

  StringRef Plain = Address.Spelling;
  std::string Folded =
      (Plain.drop_back() + "+" + Twine(Offset.getSExtValue()) + "]").str();
  Address.replace(join(split(Address.text(), Plain), Folded),
                  Step->getPointerOperand());
  return true;
}

bool foldInlineOffsets(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I))
      for (const InlineAddress &Address : inlineAddresses(*Call))
        Changed |= foldOffset(Address);
  return Changed;
}

} // namespace ptxforge

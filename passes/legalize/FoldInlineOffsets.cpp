// A load takes a constant offset for nothing, but an address that is an operand
// of inline PTX is computed apart, and in a loop each takes two registers.
// Where the text uses the operand only as `[$1]`, the offset moves into it:
// `[$1+64]`.

#include "passes/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool foldOperand(CallInst &Call, unsigned Operand, unsigned Argument) {
  auto *Address = dyn_cast<GetElementPtrInst>(Call.getArgOperand(Argument));
  if (!Address || Address->getType()->isVectorTy())
    return false;
  const DataLayout &DL = Call.getDataLayout();
  APInt Offset(DL.getIndexTypeSizeInBits(Address->getType()), 0);
  // The shortest offset of any instruction.
  constexpr unsigned OffsetBits = 24;
  if (!Address->accumulateConstantOffset(DL, Offset) ||
      !Offset.isSignedIntN(OffsetBits))
    return false;

  auto &Asm = *cast<InlineAsm>(Call.getCalledOperand());
  StringRef Text = Asm.getAsmString();
  std::string Name = "$" + utostr(Operand), Plain = "[" + Name + "]";
  if (!Text.contains(Plain) || Text.count(Name) != Text.count(Plain) ||
      Text.contains("${"))
    return false;
  std::string Folded = "[" + Name + "+" + itostr(Offset.getSExtValue()) + "]";
  Call.setCalledOperand(
      InlineAsm::get(Asm.getFunctionType(), join(split(Text, Plain), Folded),
                     Asm.getConstraintString(), Asm.hasSideEffects()));
  Call.setArgOperand(Argument, Address->getPointerOperand());
  Call.setAttributes(
      Call.getAttributes().removeParamAttributes(Call.getContext(), Argument));
  return true;
}

bool foldInlineOffsets(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallInst>(&I);
    if (!Call || !Call->isInlineAsm())
      continue;
    unsigned Argument = 0;
    for (auto [Operand, Constraint] : enumerate(
             cast<InlineAsm>(Call->getCalledOperand())->ParseConstraints())) {
      if (Constraint.hasArg() && !Constraint.isIndirect &&
          Constraint.Codes.size() == 1 && Constraint.Codes.front() == "l")
        Changed |= foldOperand(*Call, Operand, Argument);
      Argument += Constraint.hasArg();
    }
  }
  return Changed;
}

} // namespace ptxforge

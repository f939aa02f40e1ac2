#include "passes/utils/InlinePtx.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {

Value *InlineAddress::pointer() const { return Call->getArgOperand(Argument); }

StringRef InlineAddress::text() const {
  return cast<InlineAsm>(Call->getCalledOperand())->getAsmString();
}

void InlineAddress::replace(StringRef Text, Value *Pointer) const {
  auto &Asm = *cast<InlineAsm>(Call->getCalledOperand());
  SmallVector<Type *> Types(Asm.getFunctionType()->params());
  Types[Argument] = Pointer->getType();
  auto *Signature = FunctionType::get(Call->getType(), Types, false);
  Call->setCalledFunction(Signature, InlineAsm::get(Signature, Text,
                                                    Asm.getConstraintString(),
                                                    Asm.hasSideEffects()));
  Call->setArgOperand(Argument, Pointer);
  Call->setAttributes(Call->getAttributes().removeParamAttributes(
      Call->getContext(), Argument));
}

SmallVector<InlineAddress, 2> inlineAddresses(CallInst &Call) {
  auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand());
  if (!Asm || Asm->getAsmString().contains("${"))
    return {};
  SmallVector<InlineAddress, 2> Found;
  StringRef Text = Asm->getAsmString();
  unsigned Argument = 0;
  for (auto [Operand, Constraint] : enumerate(Asm->ParseConstraints())) {
    std::string Name = "$" + utostr(Operand), Spelling = "[" + Name + "]";
    if (Constraint.hasArg() && !Constraint.isIndirect &&
        Constraint.Codes.size() == 1 && Constraint.Codes.front() == "l" &&
        Call.getArgOperand(Argument)->getType()->isPointerTy() &&
        Text.contains(Spelling) && Text.count(Name) == Text.count(Spelling))
      Found.push_back({&Call, Argument, Spelling});
    Argument += Constraint.hasArg();
  }
  return Found;
}

} // namespace ptxforge

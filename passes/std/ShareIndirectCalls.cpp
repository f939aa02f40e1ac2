// ptxas takes time and memory for each pair of a call through a pointer and a
// function whose address is taken. A crate of tests has thousands of either,
// and would take many minutes. So a program's calls of one signature all go
// through one function, which makes the call.

#include "passes/Passes.h"
#include "passes/std/Program.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

/// Those attributes of \p Call that say how values are passed.
static AttributeList passingOf(const CallInst &Call) {
  LLVMContext &Context = Call.getContext();
  auto Filter = [&](AttributeSet All) {
    AttrBuilder Kept(Context);
    for (Attribute::AttrKind Kind :
         {Attribute::ZExt, Attribute::SExt, Attribute::StackAlignment})
      if (All.hasAttribute(Kind))
        Kept.addAttribute(All.getAttribute(Kind));
    return AttributeSet::get(Context, Kept);
  };
  SmallVector<AttributeSet> Parameters;
  for (unsigned Index : seq(Call.arg_size()))
    Parameters.push_back(Filter(Call.getParamAttributes(Index)));
  return AttributeList::get(Context, AttributeSet(),
                            Filter(Call.getRetAttributes()), Parameters);
}

/// It takes the arguments of \p Call, and then the pointer.
static Function *makeRelay(CallInst &Call, AttributeList Passing) {
  FunctionType *Signature = Call.getFunctionType();
  SmallVector<Type *> Types(Signature->params());
  Types.push_back(Call.getCalledOperand()->getType());
  Function *Relay = Function::Create(
      FunctionType::get(Call.getType(), Types, /*isVarArg=*/false),
      GlobalValue::InternalLinkage, "__ptxforge_relay", Call.getModule());
  Relay->setAttributes(Passing);
  Relay->addFnAttr(Attribute::NoInline);
  Relay->addFnAttr(Attribute::Convergent);
  IRBuilder<> B(BasicBlock::Create(Call.getContext(), "", Relay));
  SmallVector<Value *> Arguments(make_pointer_range(Relay->args()));
  Value *Callee = Arguments.pop_back_val();
  CallInst *Inner = B.CreateCall(Signature, Callee, Arguments);
  Inner->setAttributes(Passing);
  B.CreateRet(Call.getType()->isVoidTy() ? nullptr : Inner);
  return Relay;
}

static bool mayBeRelayed(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->isIndirectCall() && !Call->hasByValArgument() &&
         !Call->getFunctionType()->isVarArg() && !Call->hasOperandBundles() &&
         !Call->hasMetadata("callalign");
}

void shareIndirectCalls(Module &M, PassContext &) {
  if (!isProgram(M))
    return;
  DenseMap<std::pair<FunctionType *, AttributeList>, Function *> Relays;
  for (Instruction *I : findInstructions(M, mayBeRelayed)) {
    auto &Call = cast<CallInst>(*I);
    AttributeList Passing = passingOf(Call);
    Function *&Relay = Relays[{Call.getFunctionType(), Passing}];
    if (!Relay)
      Relay = makeRelay(Call, Passing);
    SmallVector<Value *> Arguments(Call.args());
    Arguments.push_back(Call.getCalledOperand());
    CallInst *New = IRBuilder<>(&Call).CreateCall(Relay, Arguments);
    New->setAttributes(Passing);
    replaceAndErase(Call, New);
  }
}

} // namespace ptxforge

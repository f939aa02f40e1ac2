// PTX has no parameters of size zero. They carry nothing and take no room, so
// they are removed from every function and every call alike, which keeps calls
// through pointers in step. So are results of size zero.

#include "passes/IRUtils.h"
#include "passes/Passes.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isEmpty(Type *Param, AttributeList Attributes, unsigned Index) {
  Type *ByVal = Attributes.getParamByValType(Index);
  return (ByVal ? ByVal : Param)->isEmptyTy();
}

static FunctionType *withoutEmpty(FunctionType *Old, AttributeList Attributes) {
  SmallVector<Type *> Params;
  for (auto [Index, Param] : enumerate(Old->params()))
    if (!isEmpty(Param, Attributes, Index))
      Params.push_back(Param);
  Type *Result = Old->getReturnType();
  if (Params.size() == Old->getNumParams() && !Result->isEmptyTy())
    return Old;
  return FunctionType::get(
      Result->isEmptyTy() ? Type::getVoidTy(Old->getContext()) : Result, Params,
      Old->isVarArg());
}

static AttributeList keepAttributes(AttributeList Old, FunctionType *New,
                                    ArrayRef<unsigned> Kept) {
  SmallVector<AttributeSet> Params;
  for (unsigned Index : Kept)
    Params.push_back(Old.getParamAttrs(Index));
  return AttributeList::get(
      New->getContext(), Old.getFnAttrs(),
      New->getReturnType()->isVoidTy() ? AttributeSet() : Old.getRetAttrs(),
      Params);
}

static void rewriteCall(CallInst &Call, FunctionType *Type) {
  SmallVector<Value *> Args;
  SmallVector<unsigned> Kept;
  for (auto [Index, Arg] : enumerate(Call.args())) {
    if (isEmpty(Arg->getType(), Call.getAttributes(), Index))
      continue;
    Args.push_back(Arg);
    Kept.push_back(Index);
  }
  CallInst *New =
      IRBuilder<>(&Call).CreateCall(Type, Call.getCalledOperand(), Args);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(keepAttributes(Call.getAttributes(), Type, Kept));
  if (Call.getType()->isEmptyTy())
    replaceAndErase(Call, Constant::getNullValue(Call.getType()));
  else
    replaceAndErase(Call, New);
}

static void rewriteFunction(Function &Old, FunctionType *Type) {
  Function *New = Function::Create(Type, Old.getLinkage());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  New->splice(New->begin(), &Old);

  SmallVector<unsigned> Kept;
  for (Argument &Arg : Old.args()) {
    if (!isEmpty(Arg.getType(), Old.getAttributes(), Arg.getArgNo())) {
      Arg.replaceAllUsesWith(New->getArg(Kept.size()));
      Kept.push_back(Arg.getArgNo());
    } else if (Arg.hasByValAttr() && !New->empty()) {
      Arg.replaceAllUsesWith(
          new AllocaInst(Arg.getParamByValType(), 0, "", New->front().begin()));
    } else {
      Arg.replaceAllUsesWith(Constant::getNullValue(Arg.getType()));
    }
  }
  New->setAttributes(keepAttributes(Old.getAttributes(), Type, Kept));
  if (Old.getReturnType()->isEmptyTy())
    for (BasicBlock &BB : *New)
      if (auto *Return = dyn_cast<ReturnInst>(BB.getTerminator()))
        replaceAndErase(*Return, IRBuilder<>(Return).CreateRetVoid());
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

void dropEmptyParams(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, IsaPred<CallInst>)) {
    auto &Call = cast<CallInst>(*I);
    FunctionType *Type =
        withoutEmpty(Call.getFunctionType(), Call.getAttributes());
    if (Type != Call.getFunctionType() && !Call.getIntrinsicID())
      rewriteCall(Call, Type);
  }
  for (Function &F : make_early_inc_range(M)) {
    FunctionType *Type = withoutEmpty(F.getFunctionType(), F.getAttributes());
    if (Type != F.getFunctionType() && !F.isIntrinsic())
      rewriteFunction(F, Type);
  }
}

} // namespace ptxforge

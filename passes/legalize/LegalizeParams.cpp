// PTX has no parameters of size zero. They carry nothing and take no room, so
// they are removed from every function and every call alike, which keeps calls
// through pointers in step. So are results of size zero.
//
// Nor has it one of type i24, and the backend gives each lane of <8 x i1> a
// byte in a parameter of one byte. Those travel as integers of their size in
// memory.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isEmpty(Type *Param, AttributeList Attributes, unsigned Index) {
  Type *ByVal = Attributes.getParamByValType(Index);
  return (ByVal ? ByVal : Param)->isEmptyTy();
}

static Type *carrier(Type *T, const DataLayout &DL) {
  auto Inner = [&](Type *Field) { return carrier(Field, DL); };
  if (auto *Array = dyn_cast<ArrayType>(T))
    return ArrayType::get(Inner(Array->getElementType()),
                          Array->getNumElements());
  if (auto *Struct = dyn_cast<StructType>(T)) {
    SmallVector<Type *> Fields = map_to_vector(Struct->elements(), Inner);
    return equal(Fields, Struct->elements())
               ? T
               : StructType::get(T->getContext(), Fields, Struct->isPacked());
  }
  unsigned Bits = T->getScalarSizeInBits();
  if (!T->isIntOrIntVectorTy() || (Bits >= 8 && isPowerOf2_32(Bits)) ||
      T->isIntegerTy(1))
    return T;
  return IntegerType::get(T->getContext(), DL.getTypeAllocSizeInBits(T));
}

/// Converts to a type's carrier, or back.
static Value *retype(IRBuilderBase &B, Value *V, Type *To) {
  Type *From = V->getType();
  if (From == To)
    return V;
  if (!To->isAggregateType()) {
    V = B.CreateBitCast(V, B.getIntNTy(From->getPrimitiveSizeInBits()));
    V = B.CreateZExtOrTrunc(V, B.getIntNTy(To->getPrimitiveSizeInBits()));
    return B.CreateBitCast(V, To);
  }
  Value *Result = PoisonValue::get(To);
  for (unsigned Index = 0;
       Type *Field = ExtractValueInst::getIndexedType(To, Index); ++Index)
    Result = B.CreateInsertValue(
        Result, retype(B, B.CreateExtractValue(V, Index), Field), Index);
  return Result;
}

static FunctionType *legalType(FunctionType *Old, AttributeList Attributes,
                               const DataLayout &DL) {
  SmallVector<Type *> Params;
  for (auto [Index, Param] : enumerate(Old->params()))
    if (!isEmpty(Param, Attributes, Index))
      Params.push_back(carrier(Param, DL));
  Type *Result = carrier(Old->getReturnType(), DL);
  if (equal(Params, Old->params()) && Result == Old->getReturnType() &&
      !Result->isEmptyTy())
    return Old;
  return FunctionType::get(
      Result->isEmptyTy() ? Type::getVoidTy(Old->getContext()) : Result, Params,
      Old->isVarArg());
}

static AttributeList keepAttributes(AttributeList Old, FunctionType *From,
                                    FunctionType *To, ArrayRef<unsigned> Kept) {
  SmallVector<AttributeSet> Params;
  for (auto [Place, Index] : enumerate(Kept)) {
    bool Retyped = Place < To->getNumParams() &&
                   To->getParamType(Place) != From->getParamType(Index);
    Params.push_back(Retyped ? AttributeSet() : Old.getParamAttrs(Index));
  }
  return AttributeList::get(To->getContext(), Old.getFnAttrs(),
                            To->getReturnType() == From->getReturnType()
                                ? Old.getRetAttrs()
                                : AttributeSet(),
                            Params);
}

static void rewriteCall(CallInst &Call, FunctionType *Type) {
  IRBuilder<> B(&Call);
  SmallVector<Value *> Args;
  SmallVector<unsigned> Kept;
  for (auto [Index, Arg] : enumerate(Call.args())) {
    if (isEmpty(Arg->getType(), Call.getAttributes(), Index))
      continue;
    Args.push_back(Args.size() < Type->getNumParams()
                       ? retype(B, Arg, Type->getParamType(Args.size()))
                       : Arg.get());
    Kept.push_back(Index);
  }
  CallInst *New = B.CreateCall(Type, Call.getCalledOperand(), Args);
  New->setCallingConv(Call.getCallingConv());
  New->setAttributes(
      keepAttributes(Call.getAttributes(), Call.getFunctionType(), Type, Kept));
  if (Call.getType()->isEmptyTy())
    replaceAndErase(Call, Constant::getNullValue(Call.getType()));
  else
    replaceAndErase(Call, retype(B, New, Call.getType()));
}

static void rewriteFunction(Function &Old, FunctionType *Type) {
  Function *New = moveToType(Old, Type);

  SmallVector<unsigned> Kept;
  for (Argument &Arg : Old.args()) {
    if (!isEmpty(Arg.getType(), Old.getAttributes(), Arg.getArgNo())) {
      if (!New->empty()) {
        IRBuilder<> B(&New->front(), New->front().begin());
        Arg.replaceAllUsesWith(
            retype(B, New->getArg(Kept.size()), Arg.getType()));
      }
      Kept.push_back(Arg.getArgNo());
    } else if (Arg.hasByValAttr() && !New->empty()) {
      Arg.replaceAllUsesWith(
          new AllocaInst(Arg.getParamByValType(), 0, "", New->front().begin()));
    } else {
      Arg.replaceAllUsesWith(Constant::getNullValue(Arg.getType()));
    }
  }
  New->setAttributes(
      keepAttributes(Old.getAttributes(), Old.getFunctionType(), Type, Kept));
  for (BasicBlock &BB : *New) {
    auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
    if (!Return || Old.getReturnType() == New->getReturnType())
      continue;
    IRBuilder<> B(Return);
    replaceAndErase(*Return,
                    Old.getReturnType()->isEmptyTy()
                        ? B.CreateRetVoid()
                        : B.CreateRet(retype(B, Return->getReturnValue(),
                                             New->getReturnType())));
  }
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

void legalizeParams(Module &M, PassContext &) {
  const DataLayout &DL = M.getDataLayout();
  for (Instruction *I : findInstructions(M, IsaPred<CallInst>)) {
    auto &Call = cast<CallInst>(*I);
    if (Call.getIntrinsicID() || Call.isInlineAsm())
      continue;
    FunctionType *Type =
        legalType(Call.getFunctionType(), Call.getAttributes(), DL);
    if (Type != Call.getFunctionType())
      rewriteCall(Call, Type);
  }
  for (Function &F : make_early_inc_range(M)) {
    FunctionType *Type = legalType(F.getFunctionType(), F.getAttributes(), DL);
    if (Type != F.getFunctionType() && !F.isIntrinsic())
      rewriteFunction(F, Type);
  }
}

} // namespace ptxforge

// Rust has no address spaces, so the device crate asks for these addresses by
// calls:
//
//   ptr __ptxforge_shared(ptr KEY, i64 SIZE, i64 ALIGN)
//     is a shared variable, one for each set of arguments. A static could not
//     depend on a function's generics.
//   i32 __ptxforge_shared_offset(ptr)
//     is where in shared memory a pointer points. As a cast it folds, which the
//     same in inline PTX would not.
//   ptr __ptxforge_tensor_map(i32 N)
//     is where the kernel's parameter N lies. The copy engine cannot read a
//     thread's stack, so this must hold without the optimizer too. It also
//     gives the parameter an alignment that rustc cannot.
//
// A call of another form stays, and is reported as undefined.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t TensorMapBytes = 128, TensorMapAlignment = 64;

static SmallVector<CallInst *> callsOfType(Function *Callee, Type *Result,
                                           ArrayRef<Type *> Params) {
  SmallVector<CallInst *> Calls;
  if (Callee)
    for (CallInst *Call : callsOf(*Callee))
      if (Call->getFunctionType() == FunctionType::get(Result, Params, false))
        Calls.push_back(Call);
  return Calls;
}

static void makeSharedVariables(ArrayRef<CallInst *> Calls) {
  DenseMap<std::tuple<Value *, Value *, Value *>, GlobalVariable *> Made;
  for (CallInst *Call : Calls) {
    auto *Key = dyn_cast<GlobalVariable>(Call->getArgOperand(0));
    auto *Size = dyn_cast<ConstantInt>(Call->getArgOperand(1));
    auto *Alignment = dyn_cast<ConstantInt>(Call->getArgOperand(2));
    if (!Key || !Size || !Alignment || !Alignment->getValue().isPowerOf2() ||
        Alignment->uge(Value::MaximumAlignment))
      continue;
    GlobalVariable *&Variable = Made[{Key, Size, Alignment}];
    if (!Variable) {
      uint64_t Bytes = std::max<uint64_t>(Size->getZExtValue(), 1);
      Type *T = ArrayType::get(Type::getInt8Ty(Call->getContext()), Bytes);
      Variable = new GlobalVariable(
          T, /*isConstant=*/false, GlobalValue::InternalLinkage,
          UndefValue::get(T), Key->getName() + "." + Twine(Bytes),
          GlobalValue::NotThreadLocal, NVPTXAS::ADDRESS_SPACE_SHARED);
      Variable->setAlignment(Align(Alignment->getZExtValue()));
      setInputFile(*Variable, inputFile(*Key));
      Key->getParent()->insertGlobalVariable(Variable);
    }
    replaceAndErase(*Call,
                    ConstantExpr::getAddrSpaceCast(Variable, Call->getType()));
  }
}

/// The parameter that \p Call names, if that can be a tensor map.
static Argument *tensorMapOf(CallInst &Call) {
  Function &F = *Call.getFunction();
  auto *Number = dyn_cast<ConstantInt>(Call.getArgOperand(0));
  if (!isKernel(F) || !Number || Number->uge(F.arg_size()))
    return nullptr;
  Argument *Param = F.getArg(Number->getZExtValue());
  return Param->getType()->isAggregateType() &&
                 F.getDataLayout().getTypeAllocSize(Param->getType()) ==
                     TensorMapBytes
             ? Param
             : nullptr;
}

static void leaveMapsInPlace(Function &Old, ArrayRef<CallInst *> Calls) {
  SmallVector<unsigned> Numbers;
  for (CallInst *Call : Calls)
    Numbers.push_back(tensorMapOf(*Call)->getArgNo());
  IRBuilder<> B(&*Old.front().getFirstNonPHIOrDbgOrAlloca());
  makeByVal(Old, Numbers, [&](Argument &From, Argument &To) {
    for (auto [Call, Number] : zip(Calls, Numbers))
      if (Number == To.getArgNo())
        Call->replaceAllUsesWith(&To);
    AttrBuilder Attributes(To.getContext());
    Attributes.addAlignmentAttr(TensorMapAlignment);
    Attributes.addAttribute("nvvm.grid_constant");
    To.removeAttr(Attribute::StackAlignment);
    To.addAttrs(Attributes);
    if (!From.use_empty())
      From.replaceAllUsesWith(B.CreateLoad(From.getType(), &To));
  });
  // Only now, since the builder may have stood at one.
  for (CallInst *Call : Calls)
    Call->eraseFromParent();
}

void lowerCrateAddresses(Module &M, PassContext &) {
  IRBuilder<> B(M.getContext());
  Function *Variable = M.getFunction("__ptxforge_shared");
  makeSharedVariables(callsOfType(
      Variable, B.getPtrTy(), {B.getPtrTy(), B.getInt64Ty(), B.getInt64Ty()}));

  Function *Offset = M.getFunction("__ptxforge_shared_offset");
  for (CallInst *Call : callsOfType(Offset, B.getInt32Ty(), B.getPtrTy())) {
    B.SetInsertPoint(Call);
    Value *Shared = B.CreateAddrSpaceCast(
        Call->getArgOperand(0), B.getPtrTy(NVPTXAS::ADDRESS_SPACE_SHARED));
    replaceAndErase(*Call, B.CreatePtrToInt(Shared, Call->getType()));
  }

  Function *Map = M.getFunction("__ptxforge_tensor_map");
  MapVector<Function *, SmallVector<CallInst *>> Kernels;
  for (CallInst *Call : callsOfType(Map, B.getPtrTy(), B.getInt32Ty()))
    if (tensorMapOf(*Call))
      Kernels[Call->getFunction()].push_back(Call);
  for (auto &[Kernel, Calls] : Kernels)
    leaveMapsInPlace(*Kernel, Calls);

  for (Function *Marker : {Variable, Offset, Map})
    if (Marker && Marker->use_empty())
      Marker->eraseFromParent();
}

} // namespace ptxforge

// Rust has no address spaces, so the device crate asks for two kinds of address
// by calls:
//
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
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t TensorMapBytes = 128, TensorMapAlignment = 64;

static SmallVector<CallInst *> callsOfType(Function *Callee, Type *Result,
                                           Type *Param) {
  SmallVector<CallInst *> Calls;
  if (Callee)
    for (CallInst *Call : callsOf(*Callee))
      if (Call->getFunctionType() == FunctionType::get(Result, Param, false))
        Calls.push_back(Call);
  return Calls;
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

  for (Function *Marker : {Offset, Map})
    if (Marker && Marker->use_empty())
      Marker->eraseFromParent();
}

} // namespace ptxforge

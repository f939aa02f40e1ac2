// ptxas 13.0 crashes if it finds the last call of a function to be dead, where
// that call is in a function that is recursive or called through a pointer, or
// in one that such a function calls. No version is known to be free of this.
//
// It does not if the callee's address is taken. But it counts every such
// function into each kernel that takes any address, and if one recurses, gives
// up counting that kernel's stack. So addresses are taken only of what is
// counted in already. Any other caller gets one more call, which is never made.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;

namespace ptxforge {

using FunctionSet = SmallSetVector<Function *, 8>;

/// Repeats \p Calls at the start of \p F, each for one size of dynamic shared
/// memory that no GPU has. ptxas reads that size as it does a constant.
static void addIdleCalls(Function &F, ArrayRef<CallBase *> Calls) {
  SmallVector<AllocaInst *> Slots;
  for (Instruction &I : F.front())
    if (auto *Slot = dyn_cast<AllocaInst>(&I); Slot && Slot->isStaticAlloca())
      Slots.push_back(Slot);
  for (AllocaInst *Slot : reverse(Slots))
    Slot->moveBefore(F.front().begin());

  IRBuilder<> B(&*F.front().getFirstNonPHIOrDbgOrAlloca());
  DebugLoc Nowhere = artificialLocation(F);
  B.SetCurrentDebugLocation(Nowhere);
  Value *Size =
      B.CreateCall(InlineAsm::get(FunctionType::get(B.getInt32Ty(), false),
                                  "mov.u32 $0, %dynamic_smem_size;", "=r",
                                  /*hasSideEffects=*/true));
  auto When = [&](Value *Condition) {
    return SplitBlockAndInsertIfThen(
        Condition, B.GetInsertPoint(), /*Unreachable=*/false,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights());
  };
  Instruction *End = When(B.CreateIsNeg(Size));
  for (auto [Number, Call] : enumerate(Calls)) {
    B.SetInsertPoint(End);
    B.SetInsertPoint(When(B.CreateICmpEQ(Size, B.getInt32(~Number))));
    B.SetCurrentDebugLocation(Nowhere);
    SmallVector<Value *> Args;
    for (Value *Arg : Call->args())
      Args.push_back(Constant::getNullValue(Arg->getType()));
    CallInst *Idle = B.CreateCall(Call->getCalledFunction(), Args);
    Idle->setCallingConv(Call->getCallingConv());
    Idle->setAttributes(Call->getAttributes());
  }
}

/// Adds the callees of \p F to \p Callers. Returns a call of each that may have
/// no call left.
static SmallVector<CallBase *> findDoubtful(Function &F, FunctionSet &Callers) {
  MapVector<Function *, CallBase *> FirstCalls;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    Function *Callee = Call ? Call->getCalledFunction() : nullptr;
    if (Callee && !Callee->isDeclaration() && Callee != &F)
      FirstCalls.try_emplace(Callee, Call);
  }
  SmallVector<CallBase *> Doubtful;
  for (auto [Callee, Call] : FirstCalls) {
    Callers.insert(Callee);
    // A call in the first block lives as long as its function.
    if (!Call->getParent()->isEntryBlock())
      Doubtful.push_back(Call);
  }
  return Doubtful;
}

static void takeAddresses(Module &M, ArrayRef<Function *> Functions) {
  SmallVector<Constant *> Addresses(Functions);
  Constant *List = ConstantArray::get(
      ArrayType::get(Addresses.front()->getType(), Addresses.size()),
      Addresses);
  M.insertGlobalVariable(new GlobalVariable(
      List->getType(), /*isConstant=*/true, GlobalValue::InternalLinkage, List,
      "__ptxforge_kept_callees", GlobalValue::NotThreadLocal,
      NVPTXAS::ADDRESS_SPACE_GLOBAL));
}

void keepCallees(Module &M, PassContext &) {
  FunctionSet Kept(llvm::from_range,
                   make_pointer_range(make_filter_range(M, isPointedTo)));
  FunctionSet Callers = Kept;
  size_t Next = 0, KeptBefore = Kept.size();
  for (; Next < Callers.size(); ++Next)
    for (CallBase *Call : findDoubtful(*Callers[Next], Callers))
      Kept.insert(Call->getCalledFunction());
  if (Kept.size() > KeptBefore)
    takeAddresses(M, Kept.getArrayRef().drop_front(KeptBefore));

  CallGraph Graph(M);
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group)
    for (CallGraphNode *Node : *Group)
      if (Node->getFunction() && Group.hasCycle())
        Callers.insert(Node->getFunction());
  for (; Next < Callers.size(); ++Next) {
    SmallVector<CallBase *> Doubtful = findDoubtful(*Callers[Next], Callers);
    erase_if(Doubtful, [&](CallBase *Call) {
      return Kept.contains(Call->getCalledFunction());
    });
    if (!Doubtful.empty())
      addIdleCalls(*Callers[Next], Doubtful);
  }
}

} // namespace ptxforge

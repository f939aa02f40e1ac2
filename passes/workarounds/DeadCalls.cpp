// ptxas 13.0 crashes if it finds the last call of a function to be dead, where
// that call is in a function that is recursive or called through a pointer, or
// in one that such a function calls. No version is known to be free of this.
//
// It does not if the callee's address is taken.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/SCCIterator.h"
#include "llvm/Analysis/CallGraph.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;

namespace ptxforge {

void keepCallees(Module &M, PassContext &) {
  SmallSetVector<Function *, 8> Callers;
  CallGraph Graph(M);
  for (auto Group = scc_begin(&Graph); !Group.isAtEnd(); ++Group)
    for (CallGraphNode *Node : *Group)
      if (Function *F = Node->getFunction();
          F && !isKernel(*F) &&
          (Group.hasCycle() ||
           F->hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                              /*IgnoreAssumeLikeCalls=*/true,
                              /*IngoreLLVMUsed=*/true)))
        Callers.insert(F);

  SmallSetVector<Function *, 8> Doubtful;
  for (size_t Next = 0; Next < Callers.size(); ++Next) {
    for (Instruction &I : instructions(*Callers[Next])) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || Callee->isDeclaration())
        continue;
      Callers.insert(Callee);
      // A call in the first block lives as long as its function.
      if (Callee != Callers[Next] && !I.getParent()->isEntryBlock())
        Doubtful.insert(Callee);
    }
  }
  Doubtful.remove_if([](Function *F) { return F->hasAddressTaken(); });
  if (Doubtful.empty())
    return;

  SmallVector<Constant *> Addresses(Doubtful.begin(), Doubtful.end());
  Constant *List = ConstantArray::get(
      ArrayType::get(Addresses.front()->getType(), Addresses.size()),
      Addresses);
  M.insertGlobalVariable(new GlobalVariable(
      List->getType(), /*isConstant=*/true, GlobalValue::InternalLinkage, List,
      "__ptxforge_kept_callees", GlobalValue::NotThreadLocal,
      NVPTXAS::ADDRESS_SPACE_GLOBAL));
}

} // namespace ptxforge

// The tools name the line of a trap, and the calls that led there. The trap of
// a panic is in its handler, which has no line, and ptxas does not keep the way
// back from a function that never returns. So in a module with line info, a
// handler returns where it would trap, and its caller traps.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Outlines.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

static bool callsHandler(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  return Call && Call->hasFnAttr(TrapsAtCallerAttribute);
}

static void endBlockAt(CallInst &Halt) {
  BasicBlock *BB = Halt.getParent();
  bool Returns = BB->getParent()->hasFnAttribute(TrapsAtCallerAttribute);
  if (isTrap(Halt) && !Returns)
    return;
  changeToUnreachable(Halt.getNextNode());
  IRBuilder<> B(BB->getTerminator());
  B.SetCurrentDebugLocation(Halt.getDebugLoc());
  if (Returns) {
    B.CreateRetVoid();
    BB->back().eraseFromParent();
  } else {
    cast<CallInst>(B.CreateIntrinsic(Intrinsic::trap, {}))
        ->addFnAttr(Attribute::NoMerge);
  }
  if (isTrap(Halt))
    Halt.eraseFromParent();
  else
    Halt.removeFnAttr(Attribute::NoReturn);
}

void trapAtCallers(Module &M, PassContext &) {
  bool HasAny = false;
  for (Function &F : M)
    if (F.hasFnAttribute(TrapsAtCallerAttribute)) {
      F.removeFnAttr(Attribute::NoReturn);
      HasAny = true;
    }
  if (!HasAny)
    return;
  for (Function &F : make_filter_range(M, std::not_fn(isFinished)))
    for (BasicBlock &BB : F)
      if (auto Halt = find_if(
              BB, [](Instruction &I) { return isTrap(I) || callsHandler(I); });
          Halt != BB.end())
        endBlockAt(cast<CallInst>(*Halt));
}

} // namespace ptxforge

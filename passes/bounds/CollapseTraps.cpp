// Most kernels' panic handlers ignore the message: they trap, or spin. Yet each
// bounds check calls a chain of functions that build one, and keeps all the
// formatting code alive. A call that can do nothing but reach such a halt
// becomes the halt, and the work that only led up to it is removed. With line
// info, each such halt stays apart, so that the tools can name its line.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p F never returns, and does the same whatever it is passed.
static bool ignoresArguments(const Function &F) {
  return F.doesNotReturn() && !F.isDeclaration() && !F.isInterposable() &&
         !F.isVarArg() && all_of(F.args(), [](const Argument &Arg) {
           return Arg.use_empty() && !Arg.hasPassPointeeByValueCopyAttr();
         });
}

static bool onlyCalls(const Function &F, const Function &Halt) {
  auto Harmless = [&](const Instruction &I) {
    const auto *Call = dyn_cast<CallInst>(&I);
    return (Call && Call->getCalledFunction() == &Halt) ||
           (!isa<ReturnInst>(I) && isInvisible(I));
  };
  if (&F == &Halt || F.isInterposable() || !all_of(instructions(F), Harmless))
    return false;
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> BackEdges;
  FindFunctionBackedges(F, BackEdges);
  return BackEdges.empty();
}

static void replaceByHalt(CallInst &Call, Function &Halt, bool KeepsLine) {
  assert(Halt.doesNotReturn() && "what follows the call is deleted");
  SmallVector<Value *> Args;
  for (Argument &Arg : Halt.args())
    Args.push_back(Constant::getNullValue(Arg.getType()));
  CallInst *New = IRBuilder<>(&Call).CreateCall(&Halt, Args);
  New->setCallingConv(Halt.getCallingConv());
  if (Call.hasFnAttr(Attribute::Cold) && !isTrap(*New))
    New->addFnAttr(Attribute::Cold);
  if (KeepsLine && New->getDebugLoc())
    New->addFnAttr(Attribute::NoMerge);
  changeToUnreachable(&Call);
  // Any other halt might read the stack, through a pointer kept elsewhere.
  while (Instruction *Before = New->getPrevNode()) {
    // An assumption may say that this is never reached.
    if (!isTrap(*New) || !isInvisible(*Before) || !Before->use_empty() ||
        isa<AssumeInst>(Before))
      break;
    Before->eraseFromParent();
  }
}

static void collapseInto(Function &Halt, bool KeepsLines) {
  SetVector<Function *> Pending;
  for (User *U : Halt.users())
    if (auto *Call = dyn_cast<CallInst>(U))
      Pending.insert(Call->getFunction());
  while (!Pending.empty()) {
    Function *F = Pending.pop_back_val();
    if (!onlyCalls(*F, Halt))
      continue;
    for (Value *User : SmallVector<WeakVH>(F->users())) {
      auto *Call = dyn_cast_or_null<CallInst>(User);
      if (!Call || Call->getCalledOperand() != F)
        continue;
      Pending.insert(Call->getFunction());
      replaceByHalt(*Call, Halt, KeepsLines);
    }
  }
}

void collapseTraps(Module &M, PassContext &Ctx) {
  bool KeepsLines = !Ctx.Options.LinesForReport;
  if (Function *Trap = Intrinsic::getDeclarationIfExists(&M, Intrinsic::trap))
    collapseInto(*Trap, KeepsLines);
  for (Function &F : M) {
    if (F.use_empty() || !ignoresArguments(F))
      continue;
    // Its arguments are going to be null.
    for (Argument &Arg : F.args())
      Arg.removeAttrs(AttributeFuncs::getUBImplyingAttributes());
    // Inlined, a loop or a branch would not look like the end of a check.
    if (F.size() > 1 && !F.hasFnAttribute(Attribute::AlwaysInline))
      F.addFnAttr(Attribute::NoInline);
    collapseInto(F, KeepsLines);
  }
  dropDead(M);
}

} // namespace ptxforge

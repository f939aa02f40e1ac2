// Most kernels' panic handlers ignore the message: they trap, or spin. Yet each
// bounds check calls a chain of functions that build one, and keeps all the
// formatting code alive. A call that can do nothing but reach such a halt
// becomes the halt, and the work that only led up to it is removed.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// Whether nobody could tell that \p I ran, if the thread then traps.
static bool isInvisible(const Instruction &I) {
  auto OnStack = [](const Value *Pointer) {
    return isa<AllocaInst>(getUnderlyingObject(Pointer));
  };
  if (const auto *Store = dyn_cast<StoreInst>(&I))
    return Store->isSimple() && OnStack(Store->getPointerOperand());
  if (const auto *Copy = dyn_cast<MemIntrinsic>(&I))
    return !Copy->isVolatile() && OnStack(Copy->getRawDest());
  if (isConvergent(I))
    return false;
  return !I.mayHaveSideEffects() || isAssumeLikeIntrinsic(&I);
}

/// Whether \p F never returns, and does the same whatever it is passed.
static bool isHalt(const Function &F) {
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

static void replaceByHalt(CallInst &Call, Function &Halt) {
  assert(Halt.doesNotReturn() && "what follows the call is deleted");
  SmallVector<Value *> Args;
  for (Argument &Arg : Halt.args())
    Args.push_back(Constant::getNullValue(Arg.getType()));
  CallInst *New = IRBuilder<>(&Call).CreateCall(&Halt, Args);
  New->setCallingConv(Halt.getCallingConv());
  if (Call.hasFnAttr(Attribute::Cold) && !isTrap(*New))
    New->addFnAttr(Attribute::Cold);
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

static void collapseInto(Function &Halt) {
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
      replaceByHalt(*Call, Halt);
    }
  }
}

void collapseTraps(Module &M, PassContext &) {
  if (Function *Trap = Intrinsic::getDeclarationIfExists(&M, Intrinsic::trap))
    collapseInto(*Trap);
  for (Function &F : M) {
    if (F.use_empty() || !isHalt(F))
      continue;
    // Its arguments are going to be null.
    for (Argument &Arg : F.args())
      Arg.removeAttrs(AttributeFuncs::getUBImplyingAttributes());
    // Inlined, a loop or a branch would not look like the end of a check.
    if (F.size() > 1 && !F.hasFnAttribute(Attribute::AlwaysInline))
      F.addFnAttr(Attribute::NoInline);
    collapseInto(F);
  }
  dropDead(M);
}

} // namespace ptxforge

// The default panic handler prints one line, and is to cost a kernel nothing.
// A message as core passes it would: its values have their addresses taken, and
// so live on the stack, and it names formatters that are called through
// pointers.
//
// So each call that starts a panic becomes one of the device crate's `stop`,
// with a constant text and a few numbers. That also goes for the calls in
// core's own functions, so a bounds check stays a call with an index, a length
// and a place. What can do nothing but get there is marked as a halt, which the
// other passes treat as they do a trap.

#include "passes/Passes.h"
#include "passes/messages/CrateItems.h"
#include "passes/messages/PanicMessage.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// The variable through which the host asks to be told of a panic.
static constexpr StringLiteral PanicLink = "__ptxforge_panics";

/// \p Ends, and the functions that can do nothing but call one of them.
static GlobalSet leadingOnlyTo(ArrayRef<GlobalValue *> Ends) {
  GlobalSet Found(from_range, Ends);
  auto IsOnTheWay = [&](Instruction &I) {
    auto *Call = dyn_cast<CallInst>(&I);
    return (Call && Found.contains(Call->getCalledFunction())) ||
           (!isa<ReturnInst>(I) && isInvisible(I));
  };
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (User *U : Found[Next]->users())
      if (auto *Call = dyn_cast<CallInst>(U))
        if (Function *F = Call->getFunction();
            F->doesNotReturn() && !F->isInterposable() && !Found.contains(F) &&
            all_of(instructions(*F), IsOnTheWay))
          Found.insert(F);
  return Found;
}

/// Unless rustc optimizes, small functions of core put a message together.
static void inlineConstructors(CallInst &Panic) {
  constexpr size_t MaxBlocks = 64;
  SmallVector<CallInst *> Calls;
  BasicBlock *BB = Panic.getParent();
  for (size_t Count = 0;
       BB && BB->getTerminator()->getNumSuccessors() < 2 && Count < MaxBlocks;
       BB = BB->getSinglePredecessor(), ++Count)
    for (Instruction &I : *BB)
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (Function *F = Call->getCalledFunction();
            F && F->size() == 1 && F->getName().contains("4core3fmt") &&
            F->getName().contains("Argument"))
          Calls.push_back(Call);
  for (CallInst *Call : Calls) {
    InlineFunctionInfo Unused;
    InlineFunction(*Call, Unused);
  }
}

static bool onlyWrites(const Use *U) {
  const User *By = U->getUser();
  return isa<LifetimeIntrinsic>(By) ||
         (isa<MemIntrinsic>(By) && U->getOperandNo() == 0) ||
         (isa<StoreInst>(By) &&
          U->getOperandNo() == StoreInst::getPointerOperandIndex());
}

/// Erases \p I, and what only it had a use for, but for variables.
static void eraseWithOperands(Instruction &I) {
  SmallVector<WeakTrackingVH> Operands(I.operand_values());
  I.eraseFromParent();
  for (Value *Operand : Operands)
    if (auto *Source = dyn_cast_or_null<Instruction>(Operand);
        Source && !isa<AllocaInst>(Source) &&
        isInstructionTriviallyDead(Source))
      eraseWithOperands(*Source);
}

static void dropUnreadStores(ArrayRef<AllocaInst *> Slots) {
  for (bool Changed = true; std::exchange(Changed, false);)
    for (AllocaInst *Slot : Slots)
      if (SmallVector<Use *> Uses = finalUses(*Slot, Through::Offsets);
          all_of(Uses, onlyWrites))
        for (Use *U : Uses) {
          eraseWithOperands(*cast<Instruction>(U->getUser()));
          Changed = true;
        }
}

static void callStop(CallInst &Panic, bool IsAssertion, Function &Stop) {
  inlineConstructors(Panic);
  PanicMessage Message(Panic);
  if (IsAssertion)
    Message.addAssertion();
  else
    Message.addArguments(Panic.getArgOperand(0), Panic.getArgOperand(1));
  IRBuilder<> B(&Panic);
  // settle-names names it after its contents.
  SmallVector<Value *> Args = {B.CreateGlobalString(Message.Text, "message.0"),
                               Panic.getArgOperand(Panic.arg_size() - 1)};
  append_range(Args, Message.Values);
  Args.resize(Stop.arg_size(), B.getInt64(0));
  B.CreateCall(&Stop, Args)->setCallingConv(Stop.getCallingConv());
  eraseWithOperands(Panic);
  dropUnreadStores(Message.Scaffolding.getArrayRef());
}

/// Whether \p F, from \p First on, takes two pointers, and a third one last.
static bool takesMessageAndPlace(const Function &F, size_t First) {
  auto IsPointer = [&](size_t Index) {
    return F.getArg(Index)->getType()->isPointerTy();
  };
  return F.arg_size() >= 3 && First + 3 <= F.arg_size() && IsPointer(First) &&
         IsPointer(First + 1) && IsPointer(F.arg_size() - 1);
}

static void bypassHandler(GlobalValue &Handler) {
  const GlobalSet Named = referencesOf(Handler);
  const auto *Found = find_if(Named, [](GlobalValue *GV) {
    return isRustItem(*GV, "ptxforge::panic::stop");
  });
  auto *Stop = Found == Named.end() ? nullptr : dyn_cast<Function>(*Found);
  // An optimizer that saw the whole program may have changed any signature.
  if (!Stop || Stop->arg_size() != 2 + PanicMessage::MaxValues)
    return;
  for (GlobalValue *GV : leadingOnlyTo(&Handler)) {
    auto &F = cast<Function>(*GV);
    bool IsAssertion = isRustItem(F, "core::panicking::assert_failed");
    if (IsAssertion
            ? F.arg_size() < 6 || !takesMessageAndPlace(F, F.arg_size() - 3)
            : !takesMessageAndPlace(F, 0) ||
                  (!isRustItem(F, "core::panicking::panic_fmt") &&
                   !isRustItem(F, "core::panicking::panic_nounwind_fmt")))
      continue;
    for (User *U : make_early_inc_range(F.users()))
      if (auto *Call = dyn_cast<CallInst>(U);
          Call && Call->getCalledFunction() == &F)
        callStop(*Call, IsAssertion, *Stop);
  }
}

void reportPanics(Module &M, PassContext &Ctx) {
  SmallVector<GlobalValue *> Links = findRustItems(M, "ptxforge::panic::LINK");
  if (Links.empty())
    return;
  // Only the handler uses it, and a program has one. An input that was linked
  // before may have brought another.
  auto &Link = cast<GlobalVariable>(*Links.front());
  if (GlobalVariable *Earlier = M.getNamedGlobal(PanicLink))
    Link.replaceAllUsesWith(ConstantExpr::getPointerBitCastOrAddrSpaceCast(
        Earlier, Link.getType()));
  else
    Link.setName(PanicLink);
  Link.setExternallyInitialized(true);

  for (GlobalValue *Handler : findRustItems(M, "ptxforge::panic::report"))
    bypassHandler(*Handler);
  SmallVector<GlobalValue *> Ends = findRustItems(M, "ptxforge::panic::stop");
  append_range(Ends, findRustItems(M, "ptxforge::panic::print"));
  for (GlobalValue *GV : leadingOnlyTo(Ends))
    cast<Function>(GV)->addFnAttr(HaltAttribute);
  dropDead(M);

  if (M.debug_compile_units().empty() || Ctx.Options.StripDebug ||
      Ctx.Options.LinesForReport)
    return;
  for (Function &F : M)
    if (F.hasFnAttribute(HaltAttribute) && F.hasLocalLinkage() &&
        !F.hasAddressTaken() && F.getReturnType()->isVoidTy())
      F.addFnAttr(TrapsAtCallerAttribute);
}

/// Until now, the optimizer could find that nothing panics.
void exportPanics(Module &M, PassContext &) {
  GlobalVariable *Link = M.getNamedGlobal(PanicLink);
  if (!Link || Link->isDeclaration())
    return;
  Link->setLinkage(GlobalValue::WeakAnyLinkage);
  Link->setDSOLocal(false);
}

} // namespace ptxforge

// Rust formats through pointers: to the formatter of each value, and to the
// writer. ptxas takes such a call to reach every function whose address is
// taken, which makes them all recursive. It then cannot tell how much stack a
// kernel needs, the driver gives it the default of 1 KiB, and that overflows.
// Those functions also keep to an ABI that takes many registers.
//
// So what the device crate formats runs in one function, which has neither
// calls through pointers nor recursion. The pointers are compared with each
// function that they may name, and the frames are in an array. ptxas then knows
// the size of the stack, and the driver provides it.

#include "passes/Passes.h"
#include "passes/messages/CrateItems.h"
#include "passes/messages/StackMachine.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/StdNames.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// ptxas is slow on a larger function.
static constexpr size_t MaxMachineInstructions = 50'000;
/// A derived Debug takes some 250 bytes for each level, and a float 700.
static constexpr uint64_t MachineStackBytes = 2048, UnoptimizedFactor = 2;

namespace {
/// What an entry may come to run.
struct Reach {
  SetVector<Function *> Functions;
  /// For the type of each call through a pointer, what it may call.
  MapVector<FunctionType *, SmallVector<Function *>> Targets;
};
} // namespace

static SmallVector<CallInst *> callsIn(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Instruction &I : instructions(F))
    if (auto *Call = dyn_cast<CallInst>(&I); Call && !Call->isInlineAsm())
      Calls.push_back(Call);
  return Calls;
}

static Reach findReach(Function &Entry) {
  Reach R;
  R.Functions.insert(&Entry);
  for (size_t Next = 0; Next < R.Functions.size(); ++Next)
    for (CallInst *Call : callsIn(*R.Functions[Next])) {
      if (Function *Callee = Call->getCalledFunction()) {
        if (!Callee->isDeclaration())
          R.Functions.insert(Callee);
        continue;
      }
      auto [Known, IsNew] = R.Targets.try_emplace(Call->getFunctionType());
      if (!IsNew)
        continue;
      for (Function &F : *Entry.getParent())
        if (F.getFunctionType() == Known->first && !isKernel(F) &&
            F.hasAddressTaken())
          Known->second.push_back(&F);
      R.Functions.insert_range(Known->second);
    }
  return R;
}

/// The entry, the targets, and what leads to a call through a pointer or to
/// recursion. The rest can be called as it is.
static SetVector<Function *> findMembers(const Reach &R) {
  DenseSet<Function *> Plain;
  auto IsPlain = [&](CallInst *Call) {
    Function *Callee = Call->getCalledFunction();
    return Callee && (Callee->isDeclaration() || Plain.contains(Callee));
  };
  for (bool Changed = true; std::exchange(Changed, false);)
    for (Function *F : reverse(R.Functions))
      if (!Plain.contains(F) && all_of(callsIn(*F), IsPlain))
        Changed = Plain.insert(F).second;
  SetVector<Function *> Members;
  for (Function *F : R.Functions)
    if (!Plain.contains(F))
      Members.insert(F);
  for (ArrayRef<Function *> Targets : R.Targets.values())
    Members.insert_range(Targets);
  return Members;
}

using CopyMap = MapVector<Function *, Function *>;

/// It takes the arguments of a call of type \p Signature, and then the pointer.
static Function *makeDispatcher(Module &M, FunctionType *Signature,
                                ArrayRef<Function *> Targets,
                                const CopyMap &Copies) {
  LLVMContext &Context = M.getContext();
  SmallVector<Type *> Types(Signature->params());
  Types.push_back(PointerType::getUnqual(Context));
  Function *F = Function::Create(
      FunctionType::get(Signature->getReturnType(), Types, false),
      GlobalValue::InternalLinkage, "", M);
  SmallVector<Value *> Args(make_pointer_range(F->args()));
  Value *Wanted = Args.pop_back_val();
  IRBuilder<> B(BasicBlock::Create(Context, "", F));
  for (Function *Target : Targets) {
    BasicBlock *Is = BasicBlock::Create(Context, "", F),
               *IsNot = BasicBlock::Create(Context, "", F);
    B.CreateCondBr(B.CreateICmpEQ(Wanted, Target), Is, IsNot);
    B.SetInsertPoint(Is);
    Value *Result = B.CreateCall(Copies.lookup(Target), Args);
    B.CreateRet(Result->getType()->isVoidTy() ? nullptr : Result);
    B.SetInsertPoint(IsNot);
  }
  B.CreateIntrinsic(Intrinsic::trap, {});
  B.CreateUnreachable();
  return F;
}

static bool flatten(Function &Entry, uint64_t StackBytes) {
  Reach R = findReach(Entry);
  SetVector<Function *> Originals = findMembers(R);
  size_t Size = 0;
  for (Function *F : Originals)
    Size += F->getInstructionCount();
  if (R.Targets.empty() || Size > MaxMachineInstructions ||
      any_of(R.Targets.keys(), std::mem_fn(&FunctionType::isVarArg)) ||
      any_of(Originals, [](Function *F) {
        return F->isDeclaration() || F->isInterposable() || !fitsMachine(*F);
      }))
    return false;

  CopyMap Copies;
  for (Function *F : Originals) {
    ValueToValueMapTy Unused;
    stripDebugInfo(*(Copies[F] = CloneFunction(F, Unused)));
  }
  SmallVector<Function *> Members(Copies.values());
  DenseMap<FunctionType *, Function *> Dispatchers;
  for (auto &[Signature, Targets] : R.Targets)
    Dispatchers[Signature] = Members.emplace_back(
        makeDispatcher(*Entry.getParent(), Signature, Targets, Copies));
  for (Function *Copy : Copies.values())
    for (CallInst *Call : callsIn(*Copy)) {
      if (Function *Callee = Call->getCalledFunction()) {
        if (Function *Member = Copies.lookup(Callee))
          Call->setCalledFunction(Member);
        continue;
      }
      SmallVector<Value *> Args(Call->args());
      Args.push_back(Call->getCalledOperand());
      replaceAndErase(*Call,
                      IRBuilder<>(Call).CreateCall(
                          Dispatchers.at(Call->getFunctionType()), Args));
    }
  mergeIntoMachine(Entry, Members, StackBytes);
  return true;
}

/// If nothing calls through a pointer any more, a function that is not called
/// directly is needed only for its address.
static void hollowOut(Module &M) {
  SetVector<Function *> Called;
  for (Function &F : M)
    if (!F.hasLocalLinkage())
      Called.insert(&F);
  for (size_t Next = 0; Next < Called.size(); ++Next)
    for (Instruction &I : instructions(*Called[Next]))
      if (auto *Call = dyn_cast<CallBase>(&I)) {
        if (mayCallAnything(*Call))
          return;
        if (auto *Callee = dyn_cast<Function>(Call->getCalledOperand()))
          Called.insert(Callee);
      }
  for (Function *F : make_pointer_range(M)) {
    if (Called.contains(F))
      continue;
    F->deleteBody();
    F->setLinkage(GlobalValue::InternalLinkage);
    F->setUnnamedAddr(GlobalValue::UnnamedAddr::None);
    IRBuilder<> B(BasicBlock::Create(M.getContext(), "", F));
    B.CreateIntrinsic(Intrinsic::trap, {});
    B.CreateUnreachable();
  }
}

void flattenFormatting(Module &M, PassContext &Ctx) {
  // Another module could bring a formatter. std has thousands, and its host
  // raises the limit on the stack.
  if (Ctx.Options.AllowUndefined || M.getNamedGlobal(std_name::Host))
    return;
  uint64_t StackBytes =
      MachineStackBytes * (Ctx.Options.optimizes() ? 1 : UnoptimizedFactor);
  bool Changed = false;
  for (GlobalValue *Entry : findRustItems(M, "ptxforge::io::write"))
    Changed |= flatten(cast<Function>(*Entry), StackBytes);
  if (!Changed)
    return;
  if (M.getModuleInlineAsm().empty())
    hollowOut(M);
  dropDead(M);
}

} // namespace ptxforge

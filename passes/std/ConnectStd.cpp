// Settles what each root gets of Rust's std.
//
// A panic with std formats its message and calls the host. That is a hundred
// kilobytes of PTX behind each bounds check, so every link starts out with the
// handlers of no_std code. Only the roots that call the host anyway are given
// the others. What they share with other roots is copied first, so those
// compile as they would without std.
//
// A module with a `main` gets the kernel that runs it, and a heap of its own.

#include "passes/Passes.h"
#include "passes/std/Channels.h"
#include "passes/std/Program.h"
#include "passes/utils/Atomics.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "passes/utils/StdNames.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ptxforge {

static void unlist(Module &M, const GlobalValue &GV) {
  removeFromUsedLists(
      M, [&](Constant *Listed) { return Listed->stripPointerCasts() == &GV; });
}

/// The kernel that runs `main`, made a root in its place. Null without a
/// `main`.
static Function *exportStart(Module &M) {
  Function *Main = M.getFunction("main");
  Function *Start = M.getFunction(std_name::Start);
  if (!Start || !Main || Main->isDeclaration() || isKernel(*Main))
    return nullptr;
  unlist(M, *Main);
  Main->setLinkage(GlobalValue::InternalLinkage);
  Start->setLinkage(GlobalValue::ExternalLinkage);
  return Start;
}

/// A function, or a table such as a vtable, whose address means nothing.
static bool mayBeCopied(const GlobalValue &GV) {
  const auto *Table = dyn_cast<GlobalVariable>(&GV);
  return GV.hasLocalLinkage() &&
         (isa<Function>(GV) ||
          (Table && Table->isConstant() && Table->hasGlobalUnnamedAddr() &&
           !referencesOf(GV).empty()));
}

static GlobalValue *declareCopy(GlobalValue &GV) {
  Module &M = *GV.getParent();
  std::string Name = (GV.getName() + ".llvm.").str();
  if (auto *F = dyn_cast<Function>(&GV))
    return Function::Create(F->getFunctionType(), F->getLinkage(),
                            F->getAddressSpace(), Name, &M);
  auto *Copy = new GlobalVariable(
      M, GV.getValueType(), /*isConstant=*/true, GV.getLinkage(), nullptr, Name,
      nullptr, GlobalValue::NotThreadLocal, GV.getAddressSpace());
  Copy->copyAttributesFrom(cast<GlobalVariable>(&GV));
  return Copy;
}

static void cloneBody(Function &From, Function &To) {
  // Of its own, since it holds the copies of debug info that belong to one
  // body.
  ValueToValueMapTy Locals;
  for (auto [Old, New] : zip(From.args(), To.args()))
    Locals[&Old] = &New;
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(&To, &From, Locals,
                    CloneFunctionChangeType::LocalChangesOnly, Returns);
}

/// Gives \p Roots copies of what they use of \p Taken.
static void separate(ArrayRef<GlobalValue *> Roots, const GlobalSet &Taken) {
  GlobalSet Used(from_range, Roots);
  for (size_t Next = 0; Next < Used.size(); ++Next)
    for (GlobalValue *GV : referencesOf(*Used[Next]))
      if (mayBeCopied(*GV))
        Used.insert(GV);

  ValueToValueMapTy Copies;
  SmallVector<GlobalValue *> Own;
  for (GlobalValue *GV : Used) {
    if (!Taken.contains(GV)) {
      Own.push_back(GV);
      continue;
    }
    GlobalValue *Copy = Own.emplace_back(declareCopy(*GV));
    Copies[GV] = Copy;
    if (auto *F = dyn_cast<Function>(GV))
      cloneBody(*F, *cast<Function>(Copy));
    else
      cast<GlobalVariable>(Copy)->setInitializer(
          cast<GlobalVariable>(GV)->getInitializer());
  }
  ValueMapper Mapper(Copies, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals);
  for (GlobalValue *GV : Own) {
    if (auto *F = dyn_cast<Function>(GV))
      Mapper.remapFunction(*F);
    else if (auto *Table = dyn_cast<GlobalVariable>(GV))
      Table->setInitializer(Mapper.mapConstant(*Table->getInitializer()));
  }
}

/// Has the other functions among \p Users call \p Ours in place of \p Old.
static void redirect(Function *Old, StringRef Ours, const GlobalSet &Users) {
  if (Function *New = Old ? Old->getParent()->getFunction(Ours) : nullptr)
    Old->replaceUsesWithIf(New, [&](Use &U) {
      auto *I = dyn_cast<Instruction>(U.getUser());
      return I && I->getFunction() != New && Users.contains(I->getFunction());
    });
}

static Function *findHook(StringRef Hook, const GlobalSet &Among) {
  for (GlobalValue *GV : Among)
    if (isRustHook(GV->getName(), Hook))
      return dyn_cast<Function>(GV);
  return nullptr;
}

static SmallVector<GlobalValue *> named(Module &M,
                                        ArrayRef<StringLiteral> Names) {
  SmallVector<GlobalValue *> Found;
  for (StringRef Name : Names)
    if (GlobalValue *GV = M.getNamedValue(Name))
      Found.push_back(GV);
  return Found;
}

/// Marks for share-stacks what \p Roots run, but for what would manage its own
/// frames, and the kernel that starts the threads.
static void markSharedStacks(Module &M, ArrayRef<GlobalValue *> Roots) {
  SmallVector<GlobalValue *> Managers = named(M, std_name::StackFunctions);
  GlobalSet Exempt = reachableFrom(Managers);
  Exempt.insert_range(named(M, {std_name::Start}));
  for (GlobalValue *GV : reachableFrom(Roots))
    if (auto *F = dyn_cast<Function>(GV);
        F && !F->isDeclaration() && !Exempt.contains(F))
      F->addFnAttr(SharedStackAttribute);
  for (GlobalValue *GV : Managers)
    GV->setLinkage(GlobalValue::ExternalLinkage);
}

/// std asks flags whether a feature, such as capturing output, has been used.
/// If nothing can set one, find-constants may fold it, and the feature goes.
static void unguardUnwrittenFlags(Module &M) {
  for (GlobalVariable &GV : M.globals())
    if (GV.hasLocalLinkage() && !GV.isExternallyInitialized() &&
        GV.getAddressSpace() == 0 && all_of(GV.users(), IsaPred<LoadInst>))
      for (User *U : GV.users())
        if (auto *Load = cast<LoadInst>(U);
            Load->getOrdering() == AtomicOrdering::Monotonic)
          Load->setAtomic(AtomicOrdering::NotAtomic);
}

static void requireHost(Module &M, const GlobalSet &Calling) {
  Function *Check = M.getFunction(std_name::RequireHost);
  for (Function &F : M)
    if (Check && isKernel(F) && Calling.contains(&F)) {
      IRBuilder<> B(&F.front(), F.front().getFirstNonPHIOrDbgOrAlloca());
      B.SetCurrentDebugLocation(artificialLocation(F));
      B.CreateCall(Check);
    }
}

void connectStd(Module &M, PassContext &) {
  GlobalVariable *Hooks = M.getNamedGlobal(std_name::Hooks);
  GlobalVariable *Host = M.getNamedGlobal(std_name::Host);
  if (!Hooks || !Host)
    return;
  unlist(M, *Hooks);
  Function *Start = exportStart(M);

  // Scoped threads and channels pass on addresses of their variables.
  SmallVector<Function *> Channels = findChannelCode(M);
  GlobalSet Sharing = reaching(to_vector_of<GlobalValue *>(Channels));
  if (Start)
    Sharing.insert(Start);
  GlobalSet Calling = reaching({Host});
  requireHost(M, Calling);
  SmallVector<GlobalValue *> Hosted, Plain, Sharers;
  for (GlobalValue &GV : M.global_values()) {
    if (GV.isDeclaration() || GV.hasLocalLinkage() || isLLVMList(GV))
      continue;
    if (Sharing.contains(&GV))
      Sharers.push_back(&GV);
    if (Sharing.contains(&GV) || Calling.contains(&GV))
      Hosted.push_back(&GV);
    else if (isa<Function>(GV))
      Plain.push_back(&GV);
  }

  // These stay roots until lower-thread-locals has had its use of them.
  SmallVector<GlobalValue *> Kept = named(M, {std_name::DropLocals});
  if (Start)
    append_range(Kept, named(M, {std_name::RunThread}));
  if (!Hosted.empty()) {
    append_range(Hosted, named(M, {std_name::Panic, std_name::OutOfMemory}));
    if (Start)
      append_range(Hosted, named(M, {std_name::Malloc, std_name::Free}));
    GlobalSet Taken = reachableFrom(Hosted);
    erase_if(Plain, [&](GlobalValue *Root) { return Taken.contains(Root); });
    separate(Plain, Taken);
    if (Start) {
      redirect(M.getFunction("malloc"), std_name::Malloc, Taken);
      redirect(M.getFunction("free"), std_name::Free, Taken);
    }
    if (!Sharers.empty())
      markSharedStacks(M, Sharers);
    redirect(findHook(std_name::RustPanic, Taken), std_name::Panic, Taken);
    redirect(findHook(std_name::RustOutOfMemory, Taken), std_name::OutOfMemory,
             Taken);
    Host->setExternallyInitialized(true);
    Kept.push_back(Host);
  }

  // Nothing but its own threads can see a program's memory.
  if (Start && isProgram(M))
    for_each(M, narrowToDevice);
  else
    narrowChannels(Channels);

  for (GlobalValue *GV : Kept)
    GV->setLinkage(GlobalValue::ExternalLinkage);
  dropDead(M);
  unguardUnwrittenFlags(M);
}

} // namespace ptxforge

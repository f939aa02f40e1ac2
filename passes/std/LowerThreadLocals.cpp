// PTX has no thread-local variables, and no register that could point to them.
//
// They become the fields of one block, which each thread of a kernel that uses
// any sets up on its stack. So they need no table whose size depends on the
// grid. A kernel's stack has the same address in all its threads, so one
// variable in shared memory tells every function where the block of its own
// thread is.
//
// A thread whose stack is shared (see ShareStacks.cpp) has the block on the
// heap, for the same reasons. In such a module, the stack holds a pointer to
// the block.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/StdNames.h"
#include "support/Demangle.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/ReplaceConstant.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ptxforge {
namespace {

class ThreadLocals {
public:
  ThreadLocals(Module &M, ArrayRef<GlobalValue *> Variables, bool HasPointer);

  /// Gives each call of \p Entry a block of its own.
  void setUp(Function &Entry, bool OnHeap, Function *DropValues);
  void replaceUses();

private:
  Module &M;
  bool HasPointer;
  SmallVector<std::pair<GlobalVariable *, uint64_t>> Offsets;
  uint64_t Bytes = 0;
  Align Alignment;
  GlobalVariable *Initial, *Where;
};

} // namespace

static PointerType *localPointer(LLVMContext &Context) {
  return PointerType::get(Context, NVPTXAS::ADDRESS_SPACE_LOCAL);
}

ThreadLocals::ThreadLocals(Module &M, ArrayRef<GlobalValue *> Variables,
                           bool HasPointer)
    : M(M), HasPointer(HasPointer) {
  const DataLayout &DL = M.getDataLayout();
  LLVMContext &Context = M.getContext();
  SmallVector<Constant *> Fields;
  for (GlobalValue *GV : Variables) {
    auto *Variable = cast<GlobalVariable>(GV);
    Align Own = DL.getValueOrABITypeAlignment(Variable->getAlign(),
                                              Variable->getValueType());
    Alignment = std::max(Alignment, Own);
    Fields.push_back(Constant::getNullValue(ArrayType::get(
        Type::getInt8Ty(Context), offsetToAlignment(Bytes, Own))));
    Fields.push_back(Variable->getInitializer());
    Offsets.emplace_back(Variable, alignTo(Bytes, Own));
    Bytes = Offsets.back().second + DL.getTypeAllocSize(GV->getValueType());
  }
  Constant *Values = ConstantStruct::getAnon(Context, Fields, /*Packed=*/true);
  Initial = new GlobalVariable(M, Values->getType(), /*isConstant=*/true,
                               GlobalValue::InternalLinkage, Values,
                               "__ptxforge_initial_locals");
  Initial->setAlignment(Alignment);
  Where = new GlobalVariable(
      M, localPointer(Context), /*isConstant=*/false,
      GlobalValue::InternalLinkage, UndefValue::get(localPointer(Context)),
      "__ptxforge_locals", nullptr, GlobalValue::NotThreadLocal,
      NVPTXAS::ADDRESS_SPACE_SHARED);
}

void ThreadLocals::setUp(Function &Entry, bool OnHeap, Function *DropValues) {
  IRBuilder<> B(&Entry.front(), Entry.front().getFirstInsertionPt());
  B.SetCurrentDebugLocation(artificialLocation(Entry));
  Value *Size = B.getInt64(std::max<uint64_t>(Bytes, 1));
  Value *Boundary = B.getInt64(Alignment.value());
  Value *Block = nullptr;
  if (OnHeap) {
    Block = B.CreateCall(M.getFunction(std_name::Allocate), {Size, Boundary});
  } else {
    AllocaInst *Slot = B.CreateAlloca(Initial->getValueType());
    Slot->setAlignment(Alignment);
    Block = Slot;
  }
  if (Initial->getInitializer()->isNullValue())
    B.CreateMemSet(Block, B.getInt8(0), Bytes, Alignment);
  else
    B.CreateMemCpy(Block, Alignment, Initial, Alignment, Bytes);
  Value *OnStack = Block;
  if (HasPointer) {
    OnStack = B.CreateAlloca(B.getPtrTy());
    B.CreateStore(Block, OnStack);
  }
  B.CreateStore(B.CreateAddrSpaceCast(OnStack, Where->getValueType()), Where);

  // A call that is marked so promises to leave its caller's stack alone.
  for (Instruction &I : instructions(Entry))
    if (auto *Call = dyn_cast<CallInst>(&I))
      Call->setTailCall(false);
  for (BasicBlock &BB : Entry) {
    if (!isa<ReturnInst>(BB.getTerminator()))
      continue;
    B.SetInsertPoint(BB.getTerminator());
    B.SetCurrentDebugLocation(artificialLocation(Entry));
    if (DropValues)
      B.CreateCall(DropValues);
    if (OnHeap)
      B.CreateCall(M.getFunction(std_name::Release), {Block, Size, Boundary});
  }
}

void ThreadLocals::replaceUses() {
  for (auto [Variable, Offset] : Offsets) {
    convertUsersOfConstantsToInstructions(Variable);
    for (Use &U : SmallVector<std::reference_wrapper<Use>>(Variable->uses())) {
      auto *User = dyn_cast<Instruction>(U.getUser());
      if (!User || U.get() != Variable)
        continue;
      auto *Phi = dyn_cast<PHINode>(User);
      IRBuilder<> B(Phi ? Phi->getIncomingBlock(U)->getTerminator() : User);
      Value *Block = B.CreateLoad(Where->getValueType(), Where);
      Block = HasPointer ? B.CreateLoad(B.getPtrTy(), Block)
                         : B.CreateAddrSpaceCast(Block, B.getPtrTy());
      Value *Address = B.CreateInBoundsPtrAdd(Block, B.getInt64(Offset));
      if (intrinsicOf(*User) == Intrinsic::threadlocal_address)
        replaceAndErase(*User, Address);
      else if (Phi)
        Phi->setIncomingValueForBlock(Phi->getIncomingBlock(U), Address);
      else
        U.set(Address);
    }
  }
}

/// All that may come to run one of \p Targets, also by way of a pointer that it
/// finds in memory.
static GlobalSet mayRun(Module &M, ArrayRef<GlobalValue *> Targets) {
  GlobalSet Found = reaching(Targets);
  for (size_t Known = 0; std::exchange(Known, Found.size()) != Found.size();) {
    SmallPtrSet<const FunctionType *, 16> Types;
    for (GlobalValue *GV : Found)
      if (auto *F = dyn_cast<Function>(GV); F && F->hasAddressTaken())
        Types.insert(F->getFunctionType());
    for (Function &F : M)
      if (!Found.contains(&F) && any_of(instructions(F), [&](Instruction &I) {
            auto *Call = dyn_cast<CallBase>(&I);
            return Call && Call->isIndirectCall() &&
                   Types.contains(Call->getFunctionType());
          }))
        Found.insert(&F);
    Found = reaching(Found.getArrayRef());
  }
  return Found;
}

static bool isStdHook(const GlobalValue &GV) {
  return is_contained(std_name::StackFunctions, GV.getName()) ||
         is_contained({std_name::RunThread, std_name::DropLocals},
                      GV.getName());
}

static bool isExportedFunction(const GlobalValue *GV) {
  return isa<Function>(GV) && !GV->hasLocalLinkage() && !isKernel(*GV) &&
         !isStdHook(*GV);
}

/// Reports what could reach a variable with no kernel to set it up.
static bool validateUses(Module &M, ArrayRef<GlobalValue *> Variables,
                         Diagnostics &Diag) {
  Locator Where(M);
  GlobalSet Exposed = reachableFrom(filter_to_vector(
      make_pointer_range(M.global_values()), isExportedFunction));
  for (GlobalValue *GV : Variables) {
    auto Refuse = [&](const Twine &What, const Twine &Remedy) {
      Diag.error("thread-local variable " + displayName(GV->getName()) + " " +
                 What + note("defined as " + nameAndFile(*GV)) +
                 Where.describeUsers(*GV) + help(Remedy));
    };
    if (!GV->hasLocalLinkage() || GV->getAddressSpace() != 0) {
      Refuse(
          "cannot be exported, left undefined or placed in another memory",
          "each thread has it on its own stack; make it an ordinary variable");
      continue;
    }
    if (any_of(usersOf(*GV), [](const Value *User) {
          return isa<GlobalValue>(User) &&
                 !isLLVMList(*cast<GlobalValue>(User));
        })) {
      Refuse("has no address that an initializer could hold",
             "take its address in a function");
      continue;
    }
    if (Exposed.contains(GV)) {
      GlobalSet Users = reaching({GV});
      Refuse("is used by the exported function " +
                 displayName((*find_if(Users, isExportedFunction))->getName()),
             "only the kernels of this link set up thread-locals; link the "
             "function with its callers, and do not export it");
    }
  }
  return Diag.ok();
}

static void lowerVariables(Module &M, ArrayRef<GlobalValue *> Variables) {
  GlobalSet Users = mayRun(M, Variables), Sharing, Dropping;
  if (Function *Push = M.getFunction(std_name::PushFrame))
    Sharing = mayRun(M, {Push});
  Function *Drop = M.getFunction(std_name::DropLocals);
  if (Drop)
    Dropping = mayRun(M, filter_to_vector(reachableFrom(*Drop), [](auto *GV) {
                        return GV->isThreadLocal();
                      }));

  bool HasHeap = M.getFunction(std_name::Allocate);
  ThreadLocals Locals(M, Variables, /*HasPointer=*/HasHeap);
  Locals.replaceUses();
  for (Function &F : M) {
    // That kernel only hands out work.
    if (F.getName() == std_name::RunThread)
      Locals.setUp(F, HasHeap, Drop);
    else if (isKernel(F) && Users.contains(&F) &&
             F.getName() != std_name::Start)
      Locals.setUp(F, Sharing.contains(&F),
                   Dropping.contains(&F) ? Drop : nullptr);
  }
}

void lowerThreadLocals(Module &M, PassContext &Ctx) {
  SmallVector<GlobalValue *> Variables;
  for (GlobalVariable &GV : M.globals())
    if (GV.isThreadLocal())
      Variables.push_back(&GV);
  bool HasHooks = any_of(M, isStdHook);
  if ((Variables.empty() && !HasHooks) || !validateUses(M, Variables, Ctx.Diag))
    return;
  if (!Variables.empty())
    lowerVariables(M, Variables);
  removeFromUsedLists(M, [](Constant *Listed) {
    auto *GV = dyn_cast<GlobalValue>(Listed->stripPointerCasts());
    return GV && GV->isThreadLocal();
  });
  for (Function &F : M)
    if (isStdHook(F) && !F.isDeclaration())
      F.setLinkage(GlobalValue::InternalLinkage);
  dropDead(M);
}

} // namespace ptxforge

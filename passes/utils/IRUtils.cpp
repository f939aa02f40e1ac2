#include "passes/utils/IRUtils.h"
#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/SSAUpdater.h"

using namespace llvm;

namespace ptxforge {

bool isKernel(const GlobalValue &GV) {
  const auto *F = dyn_cast_or_null<Function>(GV.getAliaseeObject());
  return F && F->getCallingConv() == CallingConv::PTX_Kernel;
}

unsigned launchBound(const Function &Kernel) {
  for (StringRef Name : {"nvvm.reqntid", "nvvm.maxntid"}) {
    if (!Kernel.hasFnAttribute(Name))
      continue;
    unsigned Threads = 1, Extent = 1;
    for (StringRef Text :
         split(Kernel.getFnAttribute(Name).getValueAsString(), ','))
      if (to_integer(Text.trim(), Extent))
        Threads *= Extent;
    return Threads;
  }
  return 0;
}

bool isDeferred(const GlobalValue &GV) {
  return isa<Function>(GV) &&
         cast<Function>(GV).hasFnAttribute(DeferredAttribute);
}

bool isLLVMList(const GlobalValue &GV) {
  return isa<GlobalVariable>(GV) && GV.getName().starts_with("llvm.");
}

bool isDynamicShared(const GlobalValue &GV) {
  return GV.getAddressSpace() == NVPTXAS::ADDRESS_SPACE_SHARED &&
         (!GV.getValueType()->isSized() || GV.getValueType()->isEmptyTy());
}

bool isConvergent(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && (Call->isConvergent() || Call->cannotDuplicate());
}

bool holdsConvergent(const Loop &L) {
  return any_of(L.blocks(),
                [](BasicBlock *BB) { return any_of(*BB, isConvergent); });
}

bool isGlobalAccess(const Instruction &I) {
  return isa<LoadInst, StoreInst>(I) && !I.isAtomic() && !I.isVolatile() &&
         getLoadStoreAddressSpace(&I) == NVPTXAS::ADDRESS_SPACE_GLOBAL;
}

bool isGlobalLoad(const Instruction &I) {
  return isa<LoadInst>(I) && isGlobalAccess(I);
}

bool canBeCopied(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return !I.getParent()->hasAddressTaken() &&
         (!Call || isTrap(I) ||
          (!Call->isInlineAsm() && !Call->cannotDuplicate()));
}

size_t countInstructions(const Loop &L) {
  size_t Size = 0;
  for (BasicBlock *BB : L.blocks())
    Size += BB->size();
  return Size;
}

bool isPointedTo(const Function &F) {
  return !isKernel(F) &&
         F.hasAddressTaken(nullptr, /*IgnoreCallbackUses=*/false,
                           /*IgnoreAssumeLikeCalls=*/true,
                           /*IngoreLLVMUsed=*/true);
}

bool mayCallAnything(const CallBase &Call) {
  if (const auto *Asm = dyn_cast<InlineAsm>(Call.getCalledOperand()))
    return Asm->getAsmString().contains("call");
  return !isa<Function>(Call.getCalledOperand());
}

Intrinsic::ID intrinsicOf(const Value &V) {
  const auto *Call = dyn_cast<IntrinsicInst>(&V);
  return Call ? Call->getIntrinsicID() : Intrinsic::not_intrinsic;
}

GlobalSet referencesOf(const GlobalValue &GV) {
  GlobalSet Found;
  SmallSetVector<const Constant *, 8> Constants;
  auto Scan = [&](const User &U) {
    for (Value *Operand : U.operands()) {
      if (auto *Global = dyn_cast_or_null<GlobalValue>(Operand))
        Found.insert(Global);
      else if (auto *C = dyn_cast_or_null<Constant>(Operand);
               C && !isa<ConstantData>(C))
        Constants.insert(C);
    }
  };
  Scan(GV);
  if (const auto *F = dyn_cast<Function>(&GV))
    for (const Instruction &I : instructions(*F))
      Scan(I);
  for (size_t Next = 0; Next < Constants.size(); ++Next)
    Scan(*Constants[Next]);
  return Found;
}

GlobalSet reachableFrom(GlobalValue &Start) { return reachableFrom({&Start}); }

GlobalSet reachableFrom(ArrayRef<GlobalValue *> Starts) {
  GlobalSet Reached(from_range, Starts);
  for (size_t Next = 0; Next < Reached.size(); ++Next)
    Reached.insert_range(referencesOf(*Reached[Next]));
  return Reached;
}

GlobalSet reaching(ArrayRef<GlobalValue *> Targets) {
  GlobalSet Found(from_range, Targets);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const Value *User : usersOf(*Found[Next])) {
      const auto *I = dyn_cast<Instruction>(User);
      Found.insert(const_cast<GlobalValue *>(I ? I->getFunction()
                                               : cast<GlobalValue>(User)));
    }
  return Found;
}

void dropDead(Module &M) {
  // Not GlobalDCE, which recurses through constants and builds a graph of them.
  SetVector<GlobalValue *> Live;
  for (GlobalValue &GV : M.global_values())
    if (!GV.isDeclaration() && !GV.isDiscardableIfUnused())
      Live.insert(&GV);
  for (size_t Next = 0; Next < Live.size(); ++Next)
    Live.insert_range(referencesOf(*Live[Next]));

  SmallVector<GlobalValue *> Dead;
  for (GlobalValue &GV : M.global_values()) {
    if (Live.contains(&GV))
      continue;
    Dead.push_back(&GV);
    if (auto *F = dyn_cast<Function>(&GV))
      F->dropAllReferences();
    else
      GV.dropAllReferences();
  }
  for (GlobalValue *GV : Dead) {
    GV->removeDeadConstantUsers();
    GV->eraseFromParent();
  }
}

SmallVector<const Value *> usersOf(const GlobalValue &GV) {
  SmallVector<const Value *> Found;
  SmallSetVector<const Value *, 8> Seen(from_range, GV.users());
  for (size_t Next = 0; Next < Seen.size(); ++Next) {
    const Value *V = Seen[Next];
    if (isa<Instruction, GlobalValue>(V))
      Found.push_back(V);
    else
      Seen.insert_range(V->users());
  }
  return Found;
}

SmallVector<Instruction *>
findInstructions(Module &M, function_ref<bool(Instruction &)> Wanted) {
  SmallVector<Instruction *> Found;
  for (Function &F : M)
    for (BasicBlock &BB : F)
      for (Instruction &I : BB)
        if (Wanted(I))
          Found.push_back(&I);
  return Found;
}

DILocation *artificialLocation(const Function &F) {
  DISubprogram *Scope = F.getSubprogram();
  return Scope ? DILocation::get(F.getContext(), 0, 0, Scope) : nullptr;
}

SmallVector<CallInst *> callsOf(Function &F) {
  SmallVector<CallInst *> Calls;
  for (Use &U : F.uses())
    if (auto *Call = dyn_cast<CallInst>(U.getUser());
        Call && Call->isCallee(&U))
      Calls.push_back(Call);
  return Calls;
}

Instruction *placeOf(const Use &U) {
  auto *User = cast<Instruction>(U.getUser());
  auto *Phi = dyn_cast<PHINode>(User);
  return Phi ? Phi->getIncomingBlock(U)->getTerminator() : User;
}

void replaceAndErase(Instruction &Old, Value *New) {
  if (!Old.use_empty())
    Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

Value *frozen(IRBuilderBase &B, Value *V) {
  return isGuaranteedNotToBeUndefOrPoison(V) ? V : B.CreateFreeze(V);
}

void appendMetadata(Instruction &I, unsigned Kind, MDNode *List) {
  I.setMetadata(Kind, MDNode::concatenate(I.getMetadata(Kind), List));
}

void dropTag(Function &F, StringRef Name) {
  unsigned Tag = F.getContext().getMDKindID(Name);
  for (Instruction &I : instructions(F))
    I.setMetadata(Tag, nullptr);
}

void joinCopies(Instruction &I, Value &Copy, BasicBlock &Where) {
  if (!I.isUsedOutsideOfBlock(I.getParent()))
    return;
  SSAUpdater Updater;
  Updater.Initialize(I.getType(), "");
  Updater.AddAvailableValue(I.getParent(), &I);
  Updater.AddAvailableValue(&Where, &Copy);
  for (Use &U : SmallVector<std::reference_wrapper<Use>>(I.uses()))
    if (auto *User = cast<Instruction>(U.getUser());
        User->getParent() != I.getParent() || isa<PHINode>(User))
      Updater.RewriteUse(U);
}

Instruction *copyUnder(Value *Condition, Instruction &I) {
  assert(!isConvergent(I) && "threads would part ways at the copy");
  Instruction *Then = nullptr, *Else = nullptr;
  SplitBlockAndInsertIfThenElse(Condition, I.getIterator(), &Then, &Else);
  Instruction *Copy = I.clone();
  Copy->insertBefore(Then->getIterator());
  if (!I.use_empty()) {
    PHINode *Result = IRBuilder<>(&I).CreatePHI(I.getType(), 2);
    I.replaceAllUsesWith(Result);
    Result->addIncoming(Copy, Then->getParent());
    Result->addIncoming(&I, Else->getParent());
  }
  I.moveBefore(Else->getIterator());
  return Copy;
}

void vacateName(Module &M, StringRef Name) {
  // LLVM appends a number if this name is taken too.
  if (GlobalValue *Holder = M.getNamedValue(Name))
    Holder->setName(Name + ".llvm.");
}

Value *callRuntime(IRBuilderBase &B, StringRef Name, Type *Result,
                   ArrayRef<Value *> Args) {
  Module &M = *B.GetInsertBlock()->getModule();
  // A definition of that name may be some file's static function.
  if (GlobalValue *Holder = M.getNamedValue(Name);
      Holder && Holder->hasLocalLinkage())
    vacateName(M, Name);
  SmallVector<Type *> Params;
  for (Value *Arg : Args)
    Params.push_back(Arg->getType());
  return B.CreateCall(
      M.getOrInsertFunction(Name, FunctionType::get(Result, Params, false)),
      Args);
}

/// The type of one lane of a vector, or of a struct of vectors.
static Type *laneType(Type *T) {
  auto *Struct = dyn_cast<StructType>(T);
  if (!Struct)
    return T->getScalarType();
  return StructType::get(T->getContext(),
                         map_to_vector(Struct->elements(), laneType));
}

static Value *insertLane(IRBuilderBase &B, Value *Whole, Value *Part,
                         unsigned Lane) {
  if (!Whole->getType()->isStructTy())
    return B.CreateInsertElement(Whole, Part, Lane);
  for (unsigned Field : seq(Whole->getType()->getStructNumElements()))
    Whole = B.CreateInsertValue(
        Whole,
        B.CreateInsertElement(B.CreateExtractValue(Whole, Field),
                              B.CreateExtractValue(Part, Field), Lane),
        Field);
  return Whole;
}

SmallVector<Instruction *> scalarize(Instruction &I) {
  IRBuilder<> B(&I);
  auto *Call = dyn_cast<IntrinsicInst>(&I);
  Type *Scalar = laneType(I.getType());
  Value *Result = PoisonValue::get(I.getType());
  SmallVector<Instruction *> Lanes;
  for (unsigned Lane : seq(cast<FixedVectorType>(I.getOperand(0)->getType())
                               ->getNumElements())) {
    SmallVector<Value *> Args;
    for (Value *Arg : Call ? Call->args() : I.operands())
      Args.push_back(Arg->getType()->isVectorTy()
                         ? B.CreateExtractElement(Arg, Lane)
                         : Arg);
    Instruction *Part = nullptr;
    if (Call) {
      Part = createIntrinsicCall(B, Scalar, Call->getIntrinsicID(), Args);
    } else {
      Part = B.Insert(I.clone());
      Part->mutateType(Scalar);
      for (auto [Index, Arg] : enumerate(Args))
        Part->setOperand(Index, Arg);
    }
    Part->copyIRFlags(&I);
    Lanes.push_back(Part);
    Result = insertLane(B, Result, Part, Lane);
  }
  replaceAndErase(I, Result);
  return Lanes;
}

Function *moveToType(Function &Old, FunctionType *Type) {
  assert(!Old.isIntrinsic() && "the type of an intrinsic is fixed");
  Function *New = Function::Create(Type, Old.getLinkage());
  Old.getParent()->getFunctionList().insert(Old.getIterator(), New);
  New->copyAttributesFrom(&Old);
  New->copyMetadata(&Old, 0);
  New->takeName(&Old);
  New->splice(New->begin(), &Old);
  return New;
}

void makeByVal(Function &Kernel, ArrayRef<unsigned> Numbers,
               function_ref<void(Argument &, Argument &)> Adapt) {
  assert(isKernel(Kernel) && "no call may be left with the old signature");
  LLVMContext &Context = Kernel.getContext();
  SmallVector<Type *> Params(Kernel.getFunctionType()->params());
  for (unsigned Number : Numbers)
    Params[Number] = PointerType::getUnqual(Context);
  Function *New = moveToType(
      Kernel, FunctionType::get(Kernel.getReturnType(), Params, false));
  for (auto [From, To] : zip(Kernel.args(), New->args())) {
    if (From.getType() == To.getType()) {
      From.replaceAllUsesWith(&To);
      continue;
    }
    To.addAttr(Attribute::getWithByValType(Context, From.getType()));
    Adapt(From, To);
  }
  Kernel.replaceAllUsesWith(New);
  Kernel.eraseFromParent();
}

GlobalVariable *moveToAddressSpace(GlobalVariable &GV, unsigned AddressSpace) {
  auto *Moved = new GlobalVariable(
      *GV.getParent(), GV.getValueType(), GV.isConstant(), GV.getLinkage(),
      GV.hasInitializer() ? GV.getInitializer() : nullptr, "", &GV,
      GV.getThreadLocalMode(), AddressSpace);
  Moved->copyAttributesFrom(&GV);
  Moved->copyMetadata(&GV, 0);
  Moved->takeName(&GV);
  GV.replaceAllUsesWith(
      ConstantExpr::getPointerBitCastOrAddrSpaceCast(Moved, GV.getType()));
  GV.eraseFromParent();
  return Moved;
}

std::string typeName(const Type *T) {
  std::string Name;
  raw_string_ostream OS(Name);
  T->print(OS, /*IsForDebug=*/false, /*NoDetails=*/true);
  return Name;
}

} // namespace ptxforge

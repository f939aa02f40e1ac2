// LLVM takes a struct that is passed or returned by value apart into its words,
// in time that grows with the square of their number. A large one is better
// kept in memory, where a copy is one instruction, and later a short loop.
//
// A kernel's parameter becomes `byval`, which has the same layout. A device
// function moves into a private one that takes addresses, and its callers call
// that. What is left under its name converts, for callers that are not known;
// a call of code that is not known goes through a converter too. Converters are
// `optnone`: there is nothing to gain in them, and it is the search that costs.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/AttributeMask.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// Four bytes for each register that a thread can have.
static constexpr uint64_t LargeBytes = 1024;

namespace {
/// A large value, or what a `byval` pointer points to.
struct Large {
  Type *Content = nullptr;
  uint64_t Size = 0;
  Align Alignment;
  explicit operator bool() const { return Content; }
};

class AddressPasser {
public:
  explicit AddressPasser(Module &M) : M(M), DL(M.getDataLayout()) {}

  void rewriteKernel(Function &Old);
  void rewriteDeviceFunctions();
  /// Turns each load that is stored again into a copy.
  void finish();

private:
  Large ofValue(Type *T) const;
  Large ofParam(FunctionType *Type, AttributeList List, unsigned Index) const;
  template <typename FunctionOrCall>
  bool passesLarge(const FunctionOrCall &X) const;
  Value *loadFixed(IRBuilderBase &B, Value *Pointer, const Large &What);
  Instruction *storeUnseen(IRBuilderBase &B, Value *V, Value *Pointer,
                           const Large &What);
  Function *moveBody(Function &Old);
  void redirect(CallInst &Call, Function &Body, bool PassCallee);
  Function *makeThunk(CallInst &Call);

  Module &M;
  const DataLayout &DL;
  /// Loads of memory that does not change while their value is in use.
  SmallVector<LoadInst *> Fixed;
  /// Those, and other loads for which a copy may now stand.
  SetVector<LoadInst *> Copied;
  /// Each is a slot, and the load of a call's result from it.
  SmallVector<std::pair<AllocaInst *, LoadInst *>> Results;
};
} // namespace

Large AddressPasser::ofValue(Type *T) const {
  if (!T->isAggregateType() || DL.getTypeAllocSize(T) < LargeBytes)
    return {};
  return {T, DL.getTypeAllocSize(T), DL.getABITypeAlign(T)};
}

Large AddressPasser::ofParam(FunctionType *Type, AttributeList List,
                             unsigned Index) const {
  llvm::Type *ByVal = List.getParamByValType(Index);
  Large What = ofValue(ByVal ? ByVal : Type->getParamType(Index));
  if (ByVal)
    What.Alignment = List.getParamAlignment(Index).value_or(What.Alignment);
  return What;
}

template <typename FunctionOrCall>
bool AddressPasser::passesLarge(const FunctionOrCall &X) const {
  FunctionType *Type = X.getFunctionType();
  return !Type->isVarArg() &&
         (ofValue(Type->getReturnType()) ||
          any_of(seq(Type->getNumParams()), [&](unsigned Index) {
            return bool(ofParam(Type, X.getAttributes(), Index));
          }));
}

Value *AddressPasser::loadFixed(IRBuilderBase &B, Value *Pointer,
                                const Large &What) {
  Fixed.push_back(B.CreateAlignedLoad(What.Content, Pointer, What.Alignment));
  Copied.insert(Fixed.back());
  return Fixed.back();
}

/// Stores \p V where no other code of this block looks, so a copy may as well
/// be made where \p V was loaded. Returns the store or the copy.
Instruction *AddressPasser::storeUnseen(IRBuilderBase &B, Value *V,
                                        Value *Pointer, const Large &What) {
  auto *Load = dyn_cast<LoadInst>(V);
  if (!Load || !Load->isSimple() || Load->getParent() != B.GetInsertBlock())
    return B.CreateAlignedStore(V, Pointer, What.Alignment);
  Copied.insert(Load);
  return IRBuilder<>(Load).CreateMemCpy(Pointer, What.Alignment,
                                        Load->getPointerOperand(),
                                        Load->getAlign(), What.Size);
}

static bool isPlainStore(const User *U) {
  return isa<StoreInst>(U) && cast<StoreInst>(U)->isSimple();
}

static AttrBuilder ownPointer(LLVMContext &Context, const Large &What) {
  AttrBuilder Attributes(Context);
  Attributes.addAttribute(Attribute::NoAlias);
  Attributes.addAlignmentAttr(What.Alignment);
  Attributes.addDereferenceableAttr(What.Size);
  return Attributes;
}

void AddressPasser::rewriteKernel(Function &Old) {
  SmallVector<Type *> Params(Old.getFunctionType()->params());
  // If a front end has taken it apart already, read-params-in-place is next.
  for (Argument &Arg : Old.args())
    if (ofValue(Arg.getType()) && all_of(Arg.users(), isPlainStore))
      Params[Arg.getArgNo()] = PointerType::getUnqual(M.getContext());
  if (equal(Params, Old.getFunctionType()->params()))
    return;

  Function *New =
      moveToType(Old, FunctionType::get(Old.getReturnType(), Params, false));
  IRBuilder<> B(&New->front(), New->front().getFirstNonPHIOrDbgOrAlloca());
  for (auto [From, To] : zip_equal(Old.args(), New->args())) {
    if (From.getType() == To.getType()) {
      From.replaceAllUsesWith(&To);
      continue;
    }
    Large What = ofValue(From.getType());
    What.Alignment = From.getParamStackAlign().value_or(What.Alignment);
    To.addAttrs(ownPointer(M.getContext(), What)
                    .addByValAttr(What.Content)
                    .addAttribute(Attribute::ReadOnly));
    From.replaceAllUsesWith(loadFixed(B, &To, What));
  }
  Old.replaceAllUsesWith(New);
  Old.eraseFromParent();
}

/// Returns a function with the body of \p Old that takes addresses; that of the
/// result comes last.
Function *AddressPasser::moveBody(Function &Old) {
  LLVMContext &Context = M.getContext();
  Type *Pointer = PointerType::getUnqual(Context);
  auto LargeOf = [&](const Argument &Arg) {
    return ofParam(Old.getFunctionType(), Old.getAttributes(), Arg.getArgNo());
  };
  SmallVector<Type *> Params;
  SmallVector<AttributeSet> Attributes;
  for (Argument &Arg : Old.args()) {
    Large What = LargeOf(Arg);
    Params.push_back(What && !Arg.hasByValAttr() ? Pointer : Arg.getType());
    Attributes.push_back(
        What ? AttributeSet::get(Context, ownPointer(Context, What))
             : Arg.getAttributes());
  }
  Large Result = ofValue(Old.getReturnType());
  if (Result) {
    Params.push_back(Pointer);
    Attributes.push_back(
        AttributeSet::get(Context, ownPointer(Context, Result)));
  }

  Function *Body =
      moveToType(Old, FunctionType::get(Result ? Type::getVoidTy(Context)
                                               : Old.getReturnType(),
                                        Params, false));
  Old.takeName(Body);
  Old.setSubprogram(nullptr);
  Body->setName(Old.getName() + ".llvm.");
  Body->setLinkage(GlobalValue::InternalLinkage);
  Body->setAttributes(AttributeList::get(
      Context, Old.getAttributes().getFnAttrs(),
      Result ? AttributeSet() : Old.getAttributes().getRetAttrs(), Attributes));
  Body->removeFnAttr(Attribute::Memory);
  Body->removeFnAttr(Attribute::Speculatable);

  IRBuilder<> B(&Body->front(), Body->front().getFirstNonPHIOrDbgOrAlloca());
  for (auto [From, To] : zip_first(Old.args(), Body->args()))
    From.replaceAllUsesWith(From.getType() == To.getType()
                                ? &To
                                : loadFixed(B, &To, LargeOf(From)));
  for (BasicBlock &BB : *Body) {
    auto *Return = dyn_cast<ReturnInst>(BB.getTerminator());
    if (!Return || !Result)
      continue;
    B.SetInsertPoint(Return);
    storeUnseen(B, Return->getReturnValue(), Body->getArg(Old.arg_size()),
                Result);
    replaceAndErase(*Return, B.CreateRetVoid());
  }
  return Body;
}

void AddressPasser::redirect(CallInst &Call, Function &Body, bool PassCallee) {
  IRBuilder<> B(&Call);
  auto AddSlot = [&](const Large &What) {
    return new AllocaInst(ArrayType::get(B.getInt8Ty(), What.Size), 0, nullptr,
                          What.Alignment, "",
                          Call.getFunction()->front().begin());
  };
  SmallVector<Value *> Args(Call.args());
  SmallVector<AllocaInst *> Copies;
  for (auto [Index, Arg] : enumerate(Args)) {
    Large What = ofParam(Call.getFunctionType(), Call.getAttributes(), Index);
    if (!What)
      continue;
    AllocaInst *Slot = Copies.emplace_back(AddSlot(What));
    Instruction *Copy = Call.isByValArgument(Index)
                            ? B.CreateMemCpy(Slot, What.Alignment, Arg,
                                             What.Alignment, What.Size)
                            : storeUnseen(B, Arg, Slot, What);
    IRBuilder<>(Copy).CreateLifetimeStart(Slot);
    Arg = B.CreateAddrSpaceCast(Slot, Body.getArg(Index)->getType());
  }
  if (PassCallee)
    Args.push_back(Call.getCalledOperand());
  Large Result = ofValue(Call.getType());
  AllocaInst *Slot = Result ? AddSlot(Result) : nullptr;
  if (Slot) {
    B.CreateLifetimeStart(Slot);
    Args.push_back(Slot);
  }

  CallInst *New = B.CreateCall(&Body, Args);
  New->setCallingConv(Body.getCallingConv());
  New->setAttributes(Body.getAttributes().removeFnAttributes(M.getContext()));
  for (AllocaInst *Copy : Copies)
    B.CreateLifetimeEnd(Copy);
  replaceAndErase(Call, Slot ? loadFixed(B, Slot, Result) : New);
  if (Slot)
    Results.emplace_back(Slot, Fixed.back());
}

static void markConverter(Function &F) {
  F.removeFnAttrs(AttributeMask()
                      .addAttribute(Attribute::AlwaysInline)
                      .addAttribute(Attribute::MinSize)
                      .addAttribute(Attribute::OptimizeForSize));
  F.addFnAttr(Attribute::NoInline);
  F.addFnAttr(Attribute::OptimizeNone);
}

/// Makes \p F, which is empty, hand its first arguments on to \p Callee.
static CallInst *forward(Function &F, FunctionCallee Callee,
                         AttributeList Attributes) {
  IRBuilder<> B(BasicBlock::Create(F.getContext(), "", &F));
  SmallVector<Value *> Args(make_pointer_range(F.args()));
  Args.truncate(Callee.getFunctionType()->getNumParams());
  CallInst *Call = B.CreateCall(Callee, Args);
  Call->setAttributes(Attributes);
  B.CreateRet(Call->getType()->isVoidTy() ? nullptr : Call);
  return Call;
}

/// A function that takes addresses, and makes \p Call.
Function *AddressPasser::makeThunk(CallInst &Call) {
  SmallVector<Type *> Params(Call.getFunctionType()->params());
  if (!Call.getCalledFunction())
    Params.push_back(Call.getCalledOperand()->getType());
  Function *ByValue =
      Function::Create(FunctionType::get(Call.getType(), Params, false),
                       GlobalValue::InternalLinkage,
                       Call.getFunction()->getName() + ".llvm.", M);
  ByValue->setAttributes(
      Call.getAttributes().removeFnAttributes(M.getContext()));
  Value *Callee = Call.getCalledFunction();
  forward(*ByValue,
          {Call.getFunctionType(),
           Callee ? Callee : ByValue->getArg(Call.arg_size())},
          Call.getAttributes())
      ->setCallingConv(Call.getCallingConv());
  Function *Thunk = moveBody(*ByValue);
  ByValue->eraseFromParent();
  markConverter(*Thunk);
  return Thunk;
}

void AddressPasser::rewriteDeviceFunctions() {
  SmallVector<Function *> Defined;
  for (Function &F : M)
    if (!F.isDeclaration() && !F.isInterposable() && !F.hasOptNone() &&
        !isKernel(F) && passesLarge(F))
      Defined.push_back(&F);
  DenseMap<Function *, Function *> Bodies;
  for (Function *F : Defined) {
    Bodies[F] = moveBody(*F);
    forward(*F, F, F->getAttributes().removeFnAttributes(M.getContext()));
  }

  for (Instruction *I : findInstructions(M, [&](Instruction &I) {
         auto *Call = dyn_cast<CallInst>(&I);
         return Call && !Call->isInlineAsm() && !Call->getIntrinsicID() &&
                passesLarge(*Call);
       })) {
    auto &Call = cast<CallInst>(*I);
    if (Function *Body = Bodies.lookup(Call.getCalledFunction()))
      redirect(Call, *Body, /*PassCallee=*/false);
    else if (!Call.getFunction()->hasOptNone())
      redirect(Call, *makeThunk(Call), !Call.getCalledFunction());
  }
  for (Function *F : Defined)
    markConverter(*F);
}

void AddressPasser::finish() {
  // Without an end to their lives, the slots of many calls would add up.
  for (auto [Slot, Load] : Results) {
    Instruction *Last = Load;
    auto Follow = [&](User *U) {
      auto *I = cast<Instruction>(U);
      if (I->getParent() != Last->getParent() || isa<PHINode>(I))
        return false;
      if (!I->isTerminator() && Last->comesBefore(I))
        Last = I;
      return true;
    };
    if (all_of(Load->users(), Follow))
      IRBuilder<>(Last->getNextNode()).CreateLifetimeEnd(Slot);
  }
  for (LoadInst *Load : Fixed) {
    for (User *U : make_early_inc_range(Load->users())) {
      if (!isPlainStore(U))
        continue;
      auto *Store = cast<StoreInst>(U);
      IRBuilder<>(Store).CreateMemCpy(
          Store->getPointerOperand(), Store->getAlign(),
          Load->getPointerOperand(), Load->getAlign(),
          DL.getTypeStoreSize(Load->getType()));
      Store->eraseFromParent();
    }
  }
  for (LoadInst *Load : Copied)
    if (Load->use_empty())
      Load->eraseFromParent();
}

void passByAddress(Module &M, PassContext &Ctx) {
  AddressPasser Passer(M);
  for (Function &F : make_early_inc_range(M))
    if (isKernel(F) && !F.isDeclaration())
      Passer.rewriteKernel(F);
  if (Ctx.Options.optimizes())
    Passer.rewriteDeviceFunctions();
  Passer.finish();
}

} // namespace ptxforge

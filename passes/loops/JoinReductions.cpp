// `min_by`, `max` and their kin are `reduce`, which takes the first item and
// then folds the rest. After a `filter` that is two loops with the same work in
// each, and a warp runs both: the first until its last thread has an item, and
// the second from where its first thread had one. This makes them one fold:
//
//     let mut best = None;
//     self.fold(any, |any, item| {
//         best = Some(match best { Some(b) => f(b, item), None => item });
//         any
//     });
//
// The code that wraps the result in an Option stays, so no layout need be
// known.

#include "passes/Passes.h"
#include "passes/loops/CoreReduce.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// rustc passes an item as one number, as two, or by address. `f` takes the
/// place for its result if it needs one, itself, and two items.
struct ItemForm {
  Type *Whole;
  bool ByAddress;
  unsigned Parts;
  /// Where the item begins among the arguments of `fold`.
  unsigned InFold;
};

/// The best item so far, if there is one.
class Best {
public:
  Best(const CoreReduce &R, const ItemForm &Form);
  /// Has \p Call of `f` update this.
  void takeOver(CallInst &Call);
  /// Has \p Fold yield this, or else go on at \p None.
  void yield(CallInst &Fold, BasicBlock &None);

private:
  void copy(Value *To, Value *From, IRBuilder<> &B);

  const ItemForm &Form;
  MaybeAlign Alignment;
  AllocaInst *Item, *Found;
};

} // namespace

/// Whether \p Param is stored into \p Local. A small record comes as an
/// integer, and is copied there.
static bool fills(const Argument &Param, const Value *Local) {
  auto CopiesToLocal = [&](const User *U) {
    return isa<MemCpyInst>(U) && cast<MemCpyInst>(U)->getDest() == Local;
  };
  return any_of(Param.users(), [&](const User *U) {
    if (!isa<StoreInst>(U))
      return false;
    const Value *Place = U->getOperand(1)->stripInBoundsConstantOffsets();
    return Place == Local || any_of(Place->users(), CopiesToLocal);
  });
}

/// How many parameters of `reduce` make up the iterator, which `next` borrows.
/// Zero if that is not plain.
static unsigned countSelf(const CallInst &Next) {
  if (Next.arg_empty())
    return 0;
  const Value *Self = Next.getArgOperand(Next.arg_size() - 1);
  return count_if(Next.getFunction()->args(), [&](const Argument &Param) {
    return &Param == Self || fills(Param, Self);
  });
}

static std::optional<ItemForm> findForm(const CoreReduce &R) {
  Function &F = *R.Fold->getFunction(), &Combine = *R.Combine;
  unsigned ByAddress = Combine.hasStructRetAttr(), Self = countSelf(*R.Next);
  if (!Self || Combine.arg_size() < ByAddress + 3 ||
      R.Fold->getType() != Combine.getReturnType())
    return std::nullopt;
  unsigned Parts = (Combine.arg_size() - ByAddress - 1) / 2;
  ItemForm Form{ByAddress ? Combine.getParamStructRetType(0)
                          : Combine.getReturnType(),
                ByAddress != 0, Parts, ByAddress + Self};
  // But for the item and the result, `fold` takes what `reduce` does.
  if (R.Fold->arg_size() !=
      ByAddress + F.arg_size() - F.hasStructRetAttr() + Parts)
    return std::nullopt;
  ArrayRef<Type *> Types = Combine.getFunctionType()->params().take_back(Parts);
  bool Fits =
      ByAddress
          ? Parts == 1 && Combine.getParamDereferenceableBytes(3) ==
                              F.getDataLayout().getTypeAllocSize(Form.Whole)
      : Parts == 1 ? Form.Whole == Types.front()
                   : Form.Whole == StructType::get(F.getContext(), Types);
  if (!Fits ||
      Types != R.Fold->getFunctionType()->params().slice(Form.InFold, Parts))
    return std::nullopt;
  return Form;
}

/// Where `reduce` goes if there is no item, if both that way and the way of
/// `fold` can do without what lies between `next` and them.
static BasicBlock *findWayOfNone(const CoreReduce &R, const ItemForm &Form) {
  Function &F = *R.Fold->getFunction();
  BasicBlock *Some = R.Fold->getParent(), *Fork = Some->getSinglePredecessor();
  if (!Fork || succ_size(Fork) != 2 || R.Next->getParent() != &F.front())
    return nullptr;
  BasicBlock *None =
      Fork->getTerminator()->getSuccessor(*succ_begin(Fork) == Some);
  DominatorTree DT(F);
  auto IsBeyond = [&](Use &U) {
    if (U.getUser() == R.Fold && U.getOperandNo() - Form.InFold < Form.Parts)
      return false;
    return DT.properlyDominates(Fork, placeOf(U)->getParent());
  };
  for (Instruction &I : instructions(F))
    if (!DT.dominates(&I, R.Next) &&
        !DT.properlyDominates(Fork, I.getParent()) &&
        any_of(I.uses(), IsBeyond))
      return nullptr;
  return None->getSinglePredecessor() && None->phis().empty() &&
                 Some->phis().empty()
             ? None
             : nullptr;
}

static AllocaInst *newLocal(Function &F, Type *T, MaybeAlign Alignment) {
  AllocaInst *Local = IRBuilder<>(&F.front().front()).CreateAlloca(T);
  Local->setAlignment(std::max(Local->getAlign(), Alignment.valueOrOne()));
  return Local;
}

/// A value that keeps all promises made of an argument of \p Call.
static Value *anyValue(CallInst &Call, unsigned Index) {
  Type *T = Call.getArgOperand(Index)->getType();
  const Argument &Param = *Call.getCalledFunction()->getArg(Index);
  if (T->isPointerTy())
    return newLocal(
        *Call.getFunction(),
        ArrayType::get(Type::getInt8Ty(T->getContext()),
                       std::max(Param.getDereferenceableBytes(),
                                Param.getDereferenceableOrNullBytes())),
        Param.getParamAlign());
  std::optional<ConstantRange> Range = Param.getRange();
  return Range ? ConstantInt::get(T, Range->getLower())
               : Constant::getNullValue(T);
}

Best::Best(const CoreReduce &R, const ItemForm &Form)
    : Form(Form),
      Alignment(Form.ByAddress ? R.Combine->getParamAlign(0) : MaybeAlign()) {
  Function &F = *R.Fold->getFunction();
  IRBuilder<> B(R.Next);
  Item = newLocal(F, Form.Whole, Alignment);
  Found = newLocal(F, B.getInt1Ty(), {});
  B.CreateStore(B.getFalse(), Found);
}

void Best::copy(Value *To, Value *From, IRBuilder<> &B) {
  B.CreateMemCpy(To, Alignment, From, Alignment,
                 Item->getDataLayout().getTypeAllocSize(Form.Whole));
}

void Best::takeOver(CallInst &Call) {
  unsigned New = Call.arg_size() - Form.Parts, Old = New - Form.Parts;
  IRBuilder<> B(&Call);
  auto Gather = [&](unsigned Start) {
    Value *Whole = Form.Parts == 1 ? Call.getArgOperand(Start)
                                   : PoisonValue::get(Form.Whole);
    for (unsigned Part = 0; Form.Parts > 1 && Part < Form.Parts; ++Part)
      Whole =
          B.CreateInsertValue(Whole, Call.getArgOperand(Start + Part), Part);
    return Whole;
  };
  Value *Any = Gather(Old), *Given = Gather(New);
  Instruction *Later = nullptr, *First = nullptr;
  SplitBlockAndInsertIfThenElse(B.CreateLoad(B.getInt1Ty(), Found), &Call,
                                &Later, &First);
  B.SetInsertPoint(&Call);
  B.CreateStore(B.getTrue(), Found);
  Call.moveBefore(Later->getIterator());
  IRBuilder<> Before(&Call), After(Later), Else(First);
  if (Form.ByAddress) {
    Call.setArgOperand(Old, Item);
    copy(Item, Call.getArgOperand(0), After);
    return copy(Item, Given, Else);
  }
  Value *Held = Before.CreateLoad(Form.Whole, Item);
  for (unsigned Part = 0; Part < Form.Parts; ++Part)
    Call.setArgOperand(Old + Part, Form.Parts == 1
                                       ? Held
                                       : Before.CreateExtractValue(Held, Part));
  Call.replaceAllUsesWith(Any);
  After.CreateStore(&Call, Item);
  Else.CreateStore(Given, Item);
}

void Best::yield(CallInst &Fold, BasicBlock &None) {
  BasicBlock *Folds = Fold.getParent(),
             *Some = SplitBlock(Folds, Fold.getNextNode());
  Instruction &Onward = *Folds->getTerminator();
  IRBuilder<> B(&Onward);
  replaceAndErase(
      Onward, B.CreateCondBr(B.CreateLoad(B.getInt1Ty(), Found), Some, &None));
  B.SetInsertPoint(&Some->front());
  if (Form.ByAddress)
    copy(Fold.getArgOperand(0), Item, B);
  else
    Fold.replaceAllUsesWith(B.CreateLoad(Form.Whole, Item));
}

/// Goes from the start of `reduce` straight to `fold`.
static void skipNext(const CoreReduce &R, const ItemForm &Form) {
  Function &F = *R.Fold->getFunction();
  for (unsigned Index : seq(Form.InFold, Form.InFold + Form.Parts))
    R.Fold->setArgOperand(Index, anyValue(*R.Fold, Index));
  // It now takes the iterator and `f` in any case.
  for (CallBase *Drop : R.Drops)
    Drop->eraseFromParent();
  SplitBlock(&F.front(), R.Next);
  F.front().getTerminator()->setSuccessor(0, R.Fold->getParent());
  // What is left of taking the first item apart has nothing to read.
  for (Instruction &I : make_early_inc_range(instructions(F)))
    if (isa<AssumeInst, LifetimeIntrinsic>(I))
      I.eraseFromParent();
    else if (isa<LoadInst>(I))
      I.setMetadata(LLVMContext::MD_noundef, nullptr);
}

static void join(const CoreReduce &R, const ItemForm &Form, BasicBlock &None) {
  Function &F = *R.Fold->getFunction();
  Best SoFar(R, Form);
  skipNext(R, Form);
  SoFar.yield(*R.Fold, None);
  EliminateUnreachableBlocks(F);
  for (SmallVector<CallBase *> Pending = {R.Fold}; !Pending.empty();) {
    CallBase *Call = Pending.pop_back_val();
    if (Call->getCalledFunction() == R.Combine) {
      SoFar.takeOver(*cast<CallInst>(Call));
    } else if (R.Between.contains(Call->getCalledFunction())) {
      InlineFunctionInfo Info;
      if (!InlineFunction(*Call, Info, /*MergeAttributes=*/true).isSuccess())
        reportFatalInternalError("core's fold cannot be inlined");
      append_range(Pending, Info.InlinedCallSites);
    }
  }
}

void joinReductions(Module &M, PassContext &) {
  for (Function &F : M)
    if (std::optional<CoreReduce> R = findCoreReduce(F))
      if (std::optional<ItemForm> Form = findForm(*R))
        if (BasicBlock *None = findWayOfNone(*R, *Form))
          join(*R, *Form, *None);
}

} // namespace ptxforge

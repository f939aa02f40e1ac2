// Rewrites the odd operations that LLVM 22 aborts or loops on, or that ptxas
// refuses, as plain ones.

#include "passes/IRUtils.h"
#include "passes/Passes.h"
#include "passes/RuntimeNames.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// The backend reduces its count with a division that it has no library for.
static bool isOddFunnelShift(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call &&
         is_contained({Intrinsic::fshl, Intrinsic::fshr},
                      Call->getIntrinsicID()) &&
         I.getType()->getScalarSizeInBits() > 64 &&
         !isPowerOf2_32(I.getType()->getScalarSizeInBits());
}

static void lowerFunnelShift(IntrinsicInst &Call) {
  IRBuilder<> B(&Call);
  Type *T = Call.getType(), *Wide = T->getExtendedType();
  unsigned Bits = T->getScalarSizeInBits();
  Value *High = B.CreateShl(B.CreateZExt(Call.getArgOperand(0), Wide), Bits);
  Value *Both = B.CreateOr(High, B.CreateZExt(Call.getArgOperand(1), Wide));
  Value *Count = B.CreateZExt(
      B.CreateURem(Call.getArgOperand(2), ConstantInt::get(T, Bits)), Wide);
  if (Call.getIntrinsicID() == Intrinsic::fshl)
    Count = B.CreateSub(ConstantInt::get(Wide, Bits), Count);
  replaceAndErase(Call, B.CreateTrunc(B.CreateLShr(Both, Count), T));
}

/// InstCombine never finishes with an atomic load of a vector.
static bool isVectorAtomicLoad(const Instruction &I) {
  return isa<LoadInst>(I) && I.isAtomic() &&
         isa<FixedVectorType>(I.getType()) &&
         !I.getType()->isPtrOrPtrVectorTy();
}

static void loadAsInteger(LoadInst &Load) {
  IRBuilder<> B(&Load);
  LoadInst *Bits = B.CreateAlignedLoad(
      B.getIntNTy(Load.getType()->getPrimitiveSizeInBits()),
      Load.getPointerOperand(), Load.getAlign(), Load.isVolatile());
  Bits->setAtomic(Load.getOrdering(), Load.getSyncScopeID());
  replaceAndErase(Load, B.CreateBitCast(Bits, Load.getType()));
}

/// What the driver supplies can be called, but has no address.
static void wrapIfAddressTaken(Function &Supplied) {
  auto TakesAddress = [](const Use &U) {
    const auto *Call = dyn_cast<CallBase>(U.getUser());
    return !Call || !Call->isCallee(&U);
  };
  Supplied.removeDeadConstantUsers();
  if (none_of(Supplied.uses(), TakesAddress))
    return;
  Function *Wrapper =
      Function::Create(Supplied.getFunctionType(), GlobalValue::InternalLinkage,
                       Supplied.getName() + ".llvm.", Supplied.getParent());
  Supplied.replaceUsesWithIf(Wrapper, TakesAddress);
  IRBuilder<> B(BasicBlock::Create(Wrapper->getContext(), "", Wrapper));
  Value *Result = B.CreateCall(
      &Supplied, SmallVector<Value *>(make_pointer_range(Wrapper->args())));
  B.Insert(ReturnInst::Create(
      B.getContext(), Result->getType()->isVoidTy() ? nullptr : Result));
}

/// The most that ptxas allows for a parameter of a device function.
static constexpr Align MaxParamAlign = Align::Constant<128>();

static bool isOveraligned(AttributeList Attributes, unsigned Index) {
  return Attributes.hasParamAttr(Index, Attribute::ByVal) &&
         Attributes.getParamAlignment(Index).valueOrOne() > MaxParamAlign;
}

template <typename FunctionOrCall>
static void capAlignments(FunctionOrCall &X) {
  for (unsigned Index : seq<unsigned>(X.arg_size()))
    if (isOveraligned(X.getAttributes(), Index))
      X.addParamAttr(
          Index, Attribute::getWithAlignment(X.getContext(), MaxParamAlign));
}

/// The body still gets the alignment that it was promised.
static void copyOveralignedParams(Function &F) {
  for (Argument &Arg : F.args()) {
    if (F.empty() || !isOveraligned(F.getAttributes(), Arg.getArgNo()))
      continue;
    IRBuilder<> B(&F.front(), F.front().begin());
    Type *T = Arg.getParamByValType();
    AllocaInst *Copy = B.CreateAlloca(T);
    Copy->setAlignment(Arg.getParamAlign().valueOrOne());
    Arg.replaceAllUsesWith(Copy);
    B.CreateMemCpy(Copy, Copy->getAlign(), &Arg, MaxParamAlign,
                   F.getDataLayout().getTypeAllocSize(T));
  }
  capAlignments(F);
}

static void dropNeedlessAttributes(Function &F) {
  // A GPU keeps no return address on the stack for a canary to guard.
  for (Attribute::AttrKind Kind :
       {Attribute::StackProtect, Attribute::StackProtectStrong,
        Attribute::StackProtectReq})
    if (F.hasFnAttribute(Kind))
      F.removeFnAttr(Kind);
  // ptxas refuses the two together, and the exact size says more.
  if (isKernel(F) && F.hasFnAttribute("nvvm.reqntid"))
    F.removeFnAttr("nvvm.maxntid");
}

void lowerOperations(Module &M, PassContext &) {
  for (Instruction *I : findInstructions(M, [](Instruction &I) {
         return isOddFunnelShift(I) || isVectorAtomicLoad(I) ||
                (isa<CallInst>(I) && cast<CallInst>(I).hasByValArgument());
       })) {
    if (auto *Load = dyn_cast<LoadInst>(I))
      loadAsInteger(*Load);
    else if (isOddFunnelShift(*I))
      lowerFunnelShift(cast<IntrinsicInst>(*I));
    else
      capAlignments(cast<CallInst>(*I));
  }
  for (Function &F : M) {
    dropNeedlessAttributes(F);
    if (!isKernel(F))
      copyOveralignedParams(F);
    if (F.isDeclaration() && isSuppliedByDriver(F.getName()))
      wrapIfAddressTaken(F);
  }
}

} // namespace ptxforge

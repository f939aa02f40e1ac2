// Rewrites the odd operations that LLVM 22 aborts on, loops on or gets wrong,
// or that ptxas refuses, as plain ones.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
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

/// InstCombine takes the wrong bits from lanes that straddle words.
static bool isOddVectorCast(const Instruction &I) {
  return isa<BitCastInst>(I) &&
         isa<FixedVectorType>(I.getOperand(0)->getType()) &&
         I.getOperand(0)->getType()->isIntOrIntVectorTy() &&
         !isPowerOf2_32(I.getOperand(0)->getType()->getScalarSizeInBits());
}

static void joinLanes(Instruction &Cast) {
  IRBuilder<> B(&Cast);
  auto *From = cast<FixedVectorType>(Cast.getOperand(0)->getType());
  Type *Whole = B.getIntNTy(From->getPrimitiveSizeInBits());
  Value *Bits = Constant::getNullValue(Whole);
  for (uint64_t Lane : seq(From->getNumElements())) {
    Value *Part =
        B.CreateZExt(B.CreateExtractElement(Cast.getOperand(0), Lane), Whole);
    Bits =
        B.CreateOr(B.CreateShl(Part, Lane * From->getScalarSizeInBits()), Bits);
  }
  replaceAndErase(Cast, B.CreateBitCast(Bits, Cast.getType()));
}

/// With one register for both operands, copysign.f64 can lose the sign.
static bool copiesOwnSign(const Instruction &I) {
  const auto *Call = dyn_cast<IntrinsicInst>(&I);
  return Call && Call->getIntrinsicID() == Intrinsic::copysign &&
         I.getOperand(0) == I.getOperand(1) && I.getOperand(0) != &I;
}

/// The backend's own reads the generic address of the arguments as a local one.
static void lowerVariadicRead(VAArgInst &Read) {
  IRBuilder<> B(&Read);
  const DataLayout &DL = Read.getDataLayout();
  Value *List = Read.getPointerOperand();
  Value *Next = B.CreateLoad(B.getPtrTy(), List);
  Value *Padding =
      B.CreateAnd(B.CreateNeg(B.CreatePtrToInt(Next, B.getInt64Ty())),
                  DL.getABITypeAlign(Read.getType()).value() - 1);
  Next = B.CreatePtrAdd(Next, Padding);
  Value *Size =
      B.getInt64(DL.getTypeAllocSize(Read.getType()).getKnownMinValue());
  B.CreateStore(B.CreatePtrAdd(Next, Size), List);
  replaceAndErase(Read, B.CreateLoad(Read.getType(), Next));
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

static void lower(Instruction &I) {
  if (isOddFunnelShift(I))
    lowerFunnelShift(cast<IntrinsicInst>(I));
  else if (isVectorAtomicLoad(I))
    loadAsInteger(cast<LoadInst>(I));
  else if (isOddVectorCast(I))
    joinLanes(I);
  else if (copiesOwnSign(I))
    replaceAndErase(I, I.getOperand(0));
  else if (auto *Read = dyn_cast<VAArgInst>(&I))
    lowerVariadicRead(*Read);
  else if (auto *Call = dyn_cast<CallInst>(&I))
    capAlignments(*Call);
}

void lowerOperations(Module &M, PassContext &) {
  for (Function &F : M)
    for (Instruction &I : make_early_inc_range(instructions(F)))
      lower(I);
  for (Function &F : M) {
    dropNeedlessAttributes(F);
    if (!isKernel(F))
      copyOveralignedParams(F);
    if (F.isDeclaration() && isSuppliedByDriver(F.getName()))
      wrapIfAddressTaken(F);
  }
}

} // namespace ptxforge

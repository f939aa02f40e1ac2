// Rewrites the floating-point operations that the backend refuses (sin), only
// approximates (exp2) or gets wrong (frem) as calls to C's math functions,
// which the linker then imports, or as exact simpler operations.
//
// Each step makes an operation simpler and puts the result back on the list:
// constrained to plain, vector to scalar, 16 bits to wider, and at last a call.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/SmallVectorExtras.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/IntrinsicsNVPTX.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

using Worklist = SmallVector<Instruction *>;

/// The device crate calls __ptxforge.math.NAME.TYPE, since rustc would take a
/// kernel that has C's name for the function.
static StringRef nameFromCrate(const Instruction &I) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->getCalledFunction() || Call->arg_empty())
    return "";
  Type *T = Call->getType();
  StringRef Name = Call->getCalledFunction()->getName();
  if (!(T->isFloatTy() || T->isDoubleTy()) ||
      Call->getArgOperand(0)->getType() != T ||
      !Name.consume_front("__ptxforge.math."))
    return "";
  return Name.split('.').first;
}

/// C's name for the double version of \p I, if a library must supply it.
static StringRef libraryName(const Instruction &I) {
  if (I.getOpcode() == Instruction::FRem)
    return "fmod";
  switch (Intrinsic::ID ID = intrinsicOf(I)) {
  case Intrinsic::sin:
  case Intrinsic::cos:
  case Intrinsic::tan:
  case Intrinsic::asin:
  case Intrinsic::acos:
  case Intrinsic::atan:
  case Intrinsic::atan2:
  case Intrinsic::sinh:
  case Intrinsic::cosh:
  case Intrinsic::tanh:
  case Intrinsic::exp:
  case Intrinsic::exp2:
  case Intrinsic::exp10:
  case Intrinsic::log:
  case Intrinsic::log2:
  case Intrinsic::log10:
  case Intrinsic::pow:
    return Intrinsic::getBaseName(ID).drop_front(strlen("llvm."));
  default:
    return nameFromCrate(I);
  }
}

static bool needsLowering(Instruction &I, const Gpu &G) {
  if (isa<ConstrainedFPIntrinsic>(I))
    return true;
  if (I.getNumOperands() == 0)
    return false;
  Type *T = I.getOperand(0)->getType();
  if (!T->isFPOrFPVectorTy() || T->isScalableTy() ||
      T->getScalarSizeInBits() > 64)
    return false;
  switch (intrinsicOf(I)) {
  case Intrinsic::sincos:
  case Intrinsic::sincospi:
  case Intrinsic::modf:
  case Intrinsic::powi:
  case Intrinsic::lround:
  case Intrinsic::llround:
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return true;
  case Intrinsic::ldexp:
    return !I.getOperand(1)->getType()->isIntegerTy(32) || T->is16bitFPTy();
  case Intrinsic::frexp:
    return T->isVectorTy() || T->is16bitFPTy();
  case Intrinsic::canonicalize:
    return T->getScalarType()->is16bitFPTy();
  case Intrinsic::fma:
    return T->getScalarType()->isBFloatTy() && !G.hasBFloatFma();
  default:
    return !libraryName(I).empty();
  }
}

/// A GPU has no exception flags and no dynamic rounding mode, so a constrained
/// operation is the plain one. Null if it fixes another rounding mode, which
/// diagnose-instructions then reports.
static Value *unconstrain(IRBuilderBase &B, ConstrainedFPIntrinsic &Call) {
  RoundingMode Mode = Call.getRoundingMode().value_or(RoundingMode::Dynamic);
  if (Mode != RoundingMode::Dynamic && Mode != RoundingMode::NearestTiesToEven)
    return nullptr;
  SmallVector<Value *> Args(Call.args());
  Args.truncate(Call.getNonMetadataArgCount());
  if (auto *Compare = dyn_cast<ConstrainedFPCmpIntrinsic>(&Call))
    return B.CreateFCmp(Compare->getPredicate(), Args[0], Args[1]);

  unsigned Opcode = 0;
  Intrinsic::ID Plain = Intrinsic::not_intrinsic;
  switch (Call.getIntrinsicID()) {
#define INSTRUCTION(NAME, ARGS, ROUNDS, ID)                                    \
  case Intrinsic::ID:                                                          \
    Opcode = Instruction::NAME;                                                \
    break;
#define CMP_INSTRUCTION(NAME, ARGS, ROUNDS, ID, NODE)
#define FUNCTION(NAME, ARGS, ROUNDS, ID)                                       \
  case Intrinsic::ID:                                                          \
    Plain = Intrinsic::NAME;                                                   \
    break;
#include "llvm/IR/ConstrainedOps.def"
  default:
    return nullptr;
  }
  if (Plain)
    return B.CreateIntrinsic(Call.getType(), Plain, Args);
  if (Instruction::isCast(Opcode))
    return B.CreateCast(static_cast<Instruction::CastOps>(Opcode), Args[0],
                        Call.getType());
  return B.CreateNAryOp(Opcode, Args);
}

/// A fused multiply-add in float, rounded to odd so that rounding it again to
/// bfloat gives what a single rounding would.
static Value *fmaRoundedToOdd(IRBuilderBase &B, ArrayRef<Value *> Args) {
  Value *Down = B.CreateIntrinsic(Intrinsic::nvvm_fma_rm_f, Args);
  Value *Up = B.CreateIntrinsic(Intrinsic::nvvm_fma_rp_f, Args);
  Value *DownIsOdd =
      B.CreateTrunc(B.CreateBitCast(Down, B.getInt32Ty()), B.getInt1Ty());
  return B.CreateSelect(DownIsOdd, Down, Up);
}

/// Computes a half or bfloat operation in a wider type.
static Value *widen(IRBuilderBase &B, Instruction &I, ArrayRef<Value *> Args) {
  Intrinsic::ID ID = intrinsicOf(I);
  Type *Narrow = Args[0]->getType();
  // In float, a subnormal bfloat result of ldexp would be rounded twice.
  Type *Wide = ID == Intrinsic::ldexp ? B.getDoubleTy() : B.getFloatTy();
  auto WideArgs = map_to_vector(Args, [&](Value *Arg) {
    return Arg->getType() == Narrow ? B.CreateFPExt(Arg, Wide) : Arg;
  });
  if (ID == Intrinsic::fma)
    return B.CreateFPTrunc(fmaRoundedToOdd(B, WideArgs), Narrow);
  if (!ID)
    return B.CreateFPTrunc(B.CreateFRem(WideArgs[0], WideArgs[1]), Narrow);

  auto WidenType = [&](Type *T) { return T == Narrow ? Wide : T; };
  auto *Pair = dyn_cast<StructType>(I.getType());
  if (!Pair)
    return B.CreateFPCast(
        B.CreateIntrinsic(WidenType(I.getType()), ID, WideArgs), I.getType());
  Value *WidePair = B.CreateIntrinsic(
      StructType::get(Wide, WidenType(Pair->getElementType(1))), ID, WideArgs);
  Value *Result = PoisonValue::get(Pair);
  for (unsigned Field : {0, 1})
    Result = B.CreateInsertValue(
        Result,
        B.CreateFPCast(B.CreateExtractValue(WidePair, Field),
                       Pair->getElementType(Field)),
        Field);
  return Result;
}

static Value *makePair(IRBuilderBase &B, Type *T, Value *First, Value *Second) {
  return B.CreateInsertValue(B.CreateInsertValue(PoisonValue::get(T), First, 0),
                             Second, 1);
}

static Value *clampToInt32(IRBuilderBase &B, Value *N) {
  Type *T = N->getType();
  if (T->getIntegerBitWidth() > 32) {
    N = B.CreateBinaryIntrinsic(Intrinsic::smin, N,
                                ConstantInt::getSigned(T, INT32_MAX));
    N = B.CreateBinaryIntrinsic(Intrinsic::smax, N,
                                ConstantInt::getSigned(T, INT32_MIN));
  }
  return B.CreateSExtOrTrunc(N, B.getInt32Ty());
}

/// Lowers an operation on one float or double.
static Value *lowerScalar(IRBuilderBase &B, Instruction &I,
                          ArrayRef<Value *> Args) {
  Value *X = Args[0];
  Type *T = X->getType();
  auto Library = [&](StringRef Name) {
    std::string Symbol = (Name + (T->isFloatTy() ? "f" : "")).str();
    // A user's sin that wraps the intrinsic does not mean to call itself, and a
    // kernel or a variable of that name is no math function.
    const GlobalValue *Holder = I.getModule()->getNamedValue(Symbol);
    if (Holder == I.getFunction() ||
        (Holder && !Holder->hasLocalLinkage() &&
         (isKernel(*Holder) || isa<GlobalVariable>(Holder))))
      Symbol.insert(0, "__nv_");
    return callRuntime(B, Symbol, T, Args);
  };
  auto Unary = [&](Intrinsic::ID ID) { return B.CreateUnaryIntrinsic(ID, X); };
  auto ToInteger = [&](Value *V) {
    return B.CreateIntrinsic(I.getType(), Intrinsic::fptosi_sat, {V});
  };
  switch (intrinsicOf(I)) {
  case Intrinsic::sincos: {
    Value *Sin = Unary(Intrinsic::sin);
    return makePair(B, I.getType(), Sin, Unary(Intrinsic::cos));
  }
  case Intrinsic::sincospi: {
    Value *Sin = Library("sinpi");
    return makePair(B, I.getType(), Sin, Library("cospi"));
  }
  case Intrinsic::modf: {
    Value *Whole = Unary(Intrinsic::trunc);
    Value *IsWhole = B.CreateFCmpOEQ(X, Whole); // Infinity is.
    Value *Fraction =
        B.CreateSelect(IsWhole, ConstantFP::getZero(T), B.CreateFSub(X, Whole));
    return makePair(B, I.getType(), B.CreateCopySign(Fraction, X), Whole);
  }
  case Intrinsic::powi:
    return callRuntime(B, T->isFloatTy() ? "__powisf2" : "__powidf2", T,
                       {X, clampToInt32(B, Args[1])});
  case Intrinsic::ldexp:
    return B.CreateLdexp(X, clampToInt32(B, Args[1]));
  case Intrinsic::lround:
  case Intrinsic::llround:
    return ToInteger(Unary(Intrinsic::round));
  case Intrinsic::lrint:
  case Intrinsic::llrint:
    return ToInteger(Unary(Intrinsic::rint));
  default:
    return Library(libraryName(I));
  }
}

void lowerMath(Module &M, PassContext &Ctx) {
  auto Wanted = [&](Instruction &I) {
    return needsLowering(I, Ctx.TheTarget.gpu());
  };
  Worklist Pending = findInstructions(M, Wanted);
  IRBuilder<ConstantFolder, IRBuilderCallbackInserter> B(
      M.getContext(), ConstantFolder(),
      IRBuilderCallbackInserter([&](Instruction *New) {
        if (Wanted(*New))
          Pending.push_back(New);
      }));
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    Instruction &I = *Pending[Next];
    B.SetInsertPoint(&I);
    auto *Call = dyn_cast<CallInst>(&I);
    SmallVector<Value *> Args(Call ? Call->args() : I.operands());
    if (auto *Constrained = dyn_cast<ConstrainedFPIntrinsic>(&I)) {
      if (Value *Plain = unconstrain(B, *Constrained))
        replaceAndErase(I, Plain);
    } else if (Args[0]->getType()->isVectorTy()) {
      for (Instruction *Lane : scalarize(I))
        if (Wanted(*Lane))
          Pending.push_back(Lane);
    } else if (Args[0]->getType()->is16bitFPTy()) {
      replaceAndErase(I, widen(B, I, Args));
    } else {
      replaceAndErase(I, lowerScalar(B, I, Args));
    }
  }
}

} // namespace ptxforge

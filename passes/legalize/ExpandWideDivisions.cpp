// The backend divides 128 bits in a loop, one bit at a time. This multiplies by
// a reciprocal instead, as Moller and Granlund's "Improved division by
// invariant integers" does. It has no branch, so what depends on the divisor
// alone is folded, or leaves its loop.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Division {
  Value *Quotient, *Remainder;
};

/// A word is 64 bits here.
class Divider : public IRBuilder<InstSimplifyFolder> {
public:
  explicit Divider(Instruction &At)
      : IRBuilder(At.getContext(), InstSimplifyFolder(At.getDataLayout())) {
    SetInsertPoint(&At);
  }
  Division divide(Value *N, Value *D);

private:
  Value *wide(Value *Word) { return CreateZExt(Word, getInt128Ty()); }
  Value *low(Value *V) { return CreateTrunc(V, getInt64Ty()); }
  Value *high(Value *V) { return low(CreateLShr(V, 64)); }
  Value *join(Value *High, Value *Low) {
    Value *Top = CreateShl(wide(High), 64);
    return CreateOr(Top, wide(Low));
  }
  Value *product(Value *A, Value *B) {
    Value *First = wide(A);
    return CreateMul(First, wide(B));
  }
  Value *reciprocal(Value *D);
  Division step(Value *High, Value *Low, Value *D, Value *Inverse);
};

} // namespace

/// (2^128 - 1) / D - 2^64, for a word whose top bit is set. Each of Newton's
/// steps doubles the good bits of the one before.
Value *Divider::reciprocal(Value *D) {
  Value *Top9 = CreateOr(CreateTrunc(CreateLShr(D, 55), getInt32Ty()), 256);
  Value *Top40 = CreateAdd(CreateLShr(D, 24), getInt64(1));
  Value *V = CreateZExt(CreateUDiv(getInt32((1 << 19) - (3 << 8)), Top9),
                        getInt64Ty());
  Value *Change = CreateLShr(CreateMul(CreateMul(V, V), Top40), 40);
  V = CreateSub(CreateSub(CreateShl(V, 11), Change), getInt64(1));
  Value *Error = CreateSub(getInt64(1UL << 60), CreateMul(V, Top40));
  Change = CreateLShr(CreateMul(V, Error), 47);
  V = CreateAdd(CreateShl(V, 13), Change);
  Value *Odd = CreateAnd(D, 1);
  Change = CreateMul(V, CreateAdd(CreateLShr(D, 1), Odd));
  Error = CreateSub(CreateMul(CreateLShr(V, 1), Odd), Change);
  Change = CreateLShr(high(product(V, Error)), 1);
  V = CreateAdd(CreateShl(V, 31), Change);
  Value *Whole = product(V, D);
  return CreateSub(V, CreateAdd(high(CreateAdd(Whole, wide(D))), D));
}

/// Two words by one that is larger than the first.
Division Divider::step(Value *High, Value *Low, Value *D, Value *Inverse) {
  Value *Guess = product(High, Inverse);
  Guess = CreateAdd(Guess, join(High, Low));
  Value *Q = CreateAdd(high(Guess), getInt64(1));
  Value *R = CreateSub(Low, CreateMul(Q, D));
  Value *Over = CreateICmpUGT(R, low(Guess));
  Q = CreateSub(Q, CreateZExt(Over, getInt64Ty()));
  R = CreateSelect(Over, CreateAdd(R, D), R);
  Value *Under = CreateICmpUGE(R, D);
  return {CreateAdd(Q, CreateZExt(Under, getInt64Ty())),
          CreateSelect(Under, CreateSub(R, D), R)};
}

Division Divider::divide(Value *N, Value *D) {
  Value *IsWord = CreateIsNull(high(D)), *Lower = low(D);
  Value *Leading = CreateSelect(IsWord, Lower, high(D));
  Value *Shift = CreateAnd(
      CreateBinaryIntrinsic(Intrinsic::ctlz, Leading, getFalse()), 63);
  auto Shifted = [&](Value *High, Value *Low) {
    return CreateIntrinsic(getInt64Ty(), Intrinsic::fshl, {High, Low, Shift});
  };
  Value *Top = Shifted(Leading, CreateSelect(IsWord, getInt64(0), Lower));
  Value *Inverse = reciprocal(Top), *High = high(N), *Low = low(N);

  // By one word, it is long division with two digits.
  Value *Spilled = Shifted(getInt64(0), High);
  Division First = step(Spilled, Shifted(High, Low), Top, Inverse);
  Division Second = step(First.Remainder, CreateShl(Low, Shift), Top, Inverse);

  // By more, the leading word gives a quotient that is right, or one too large.
  Value *Half = CreateLShr(N, 1), *Upper = high(Half);
  Value *Q = step(Upper, low(Half), Top, Inverse).Quotient;
  Q = CreateLShr(Q, CreateXor(Shift, 63));
  Q = wide(CreateBinaryIntrinsic(Intrinsic::usub_sat, Q, getInt64(1)));
  Value *R = CreateSub(N, CreateMul(Q, D)), *Under = CreateICmpUGE(R, D);
  Q = CreateAdd(Q, CreateZExt(Under, getInt128Ty()));
  R = CreateSelect(Under, CreateSub(R, D), R);
  return {CreateSelect(IsWord, join(First.Quotient, Second.Quotient), Q),
          CreateSelect(IsWord, wide(CreateLShr(Second.Remainder, Shift)), R)};
}

static void expand(Instruction &I) {
  Divider B(I);
  bool Signed =
           is_contained({Instruction::SDiv, Instruction::SRem}, I.getOpcode()),
       Divides =
           is_contained({Instruction::SDiv, Instruction::UDiv}, I.getOpcode());
  // To divide by poison is undefined, so only the dividend needs a freeze.
  Value *N = frozen(B, I.getOperand(0)), *D = I.getOperand(1);
  auto Magnitude = [&](Value *V) {
    return Signed ? B.CreateBinaryIntrinsic(Intrinsic::abs, V, B.getFalse())
                  : V;
  };
  Value *Dividend = Magnitude(N);
  auto [Quotient, Remainder] = B.divide(Dividend, Magnitude(D));
  Value *Result = Divides ? Quotient : Remainder;
  if (Signed) {
    Value *IsNegative = B.CreateIsNeg(Divides ? B.CreateXor(N, D) : N);
    Result = B.CreateSelect(IsNegative, B.CreateNeg(Result), Result);
  }
  replaceAndErase(I, Result);
}

bool expandWideDivisions(Function &F, AnalysisManager<Function> &) {
  bool Changed = false;
  for (Instruction &I : make_early_inc_range(instructions(F))) {
    if (I.isIntDivRem() && I.getType()->isIntegerTy(128)) {
      expand(I);
      Changed = true;
    }
  }
  return Changed;
}

} // namespace ptxforge

// LLVM's InstCombine takes the conversion of an integer to half for exact if
// the integer has few significant bits, however large it is, and so drops a
// conversion that gives infinity. No version is known to be free of this.
//
// Clamped to an odd bound that is infinite as well, the integer keeps no known
// zeros at its low end, unless it is known to be in range.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static constexpr int64_t InfiniteAsHalf = 65535;

/// The conversion from an integer of which \p I makes a half, if it may
/// overflow.
static Instruction *conversionToHalf(Instruction &I) {
  if (!I.getType()->getScalarType()->isHalfTy())
    return nullptr;
  Value *Source = isa<FPTruncInst>(I) ? I.getOperand(0) : &I;
  if (!isa<SIToFPInst, UIToFPInst>(Source))
    return nullptr;
  auto *Conversion = cast<Instruction>(Source);
  Value *Integer = Conversion->getOperand(0);
  auto Bound = m_SpecificInt(InfiniteAsHalf);
  return Integer->getType()->getScalarSizeInBits() > 16 &&
                 !match(Integer, m_CombineOr(m_UMin(m_Value(), Bound),
                                             m_SMin(m_Value(), Bound)))
             ? Conversion
             : nullptr;
}

void clampBeforeHalf(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.optimizes())
    return;
  for (Instruction *I : findInstructions(
           M, [](Instruction &I) { return conversionToHalf(I) != nullptr; })) {
    // Every integer up to the bound is exact in a float that is wider than
    // half.
    Instruction *Conversion = conversionToHalf(*I);
    IRBuilder<> B(I);
    Value *Integer = Conversion->getOperand(0);
    auto Limit = [&](Intrinsic::ID Extreme, int64_t Bound) {
      Integer = B.CreateBinaryIntrinsic(
          Extreme, Integer, ConstantInt::getSigned(Integer->getType(), Bound));
    };
    bool IsSigned = isa<SIToFPInst>(Conversion);
    if (IsSigned)
      Limit(Intrinsic::smax, -InfiniteAsHalf);
    Limit(IsSigned ? Intrinsic::smin : Intrinsic::umin, InfiniteAsHalf);
    replaceAndErase(*I, IsSigned ? B.CreateSIToFP(Integer, I->getType())
                                 : B.CreateUIToFP(Integer, I->getType()));
  }
}

} // namespace ptxforge

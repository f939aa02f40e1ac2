#include "passes/legalize/NanPayloads.h"
#include "passes/Passes.h"
#include "passes/utils/Conversions.h"
#include "passes/utils/IRUtils.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

bool isForNans(const Value &V) {
  return isa<CallInst>(V) && cast<CallInst>(V).hasFnAttr(ForNansAttribute);
}

static bool isArithmetic(const Value &V) {
  switch (intrinsicOf(V)) {
  case Intrinsic::ceil:
  case Intrinsic::floor:
  case Intrinsic::fma:
  case Intrinsic::maximum:
  case Intrinsic::maximumnum:
  case Intrinsic::maxnum:
  case Intrinsic::minimum:
  case Intrinsic::minimumnum:
  case Intrinsic::minnum:
  case Intrinsic::rint:
  case Intrinsic::round:
  case Intrinsic::roundeven:
  case Intrinsic::sqrt:
  case Intrinsic::trunc:
    return true;
  default:
    return isa<BinaryOperator, CastInst>(V) && !isa<BitCastInst>(V) &&
           V.getType()->isFloatingPointTy();
  }
}

bool mayBeAnyNan(const Value &V) {
  constexpr size_t MaxSources = 16;
  SmallSetVector<const Value *, 8> Sources;
  Sources.insert(&V);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    const Value *Source = Sources[Next];
    if (isa<PHINode, SelectInst>(Source) && Sources.size() < MaxSources)
      Sources.insert_range(drop_begin(cast<User>(Source)->operand_values(),
                                      isa<SelectInst>(Source)));
    else if (const auto *Number = dyn_cast<ConstantFP>(Source);
             Number ? Number->isNaN() : !isArithmetic(*Source))
      return false;
  }
  return true;
}

static bool passesBitsOn(const Value &V) {
  return isa<PHINode, SelectInst, UnaryOperator, FreezeInst>(V) ||
         intrinsicOf(V) == Intrinsic::fabs || isForNans(V);
}

bool bitsCanBeSeen(Instruction &Result) {
  constexpr size_t MaxCopies = 64;
  SmallSetVector<Value *, 8> Copies;
  Copies.insert(&Result);
  for (size_t Next = 0; Next < Copies.size(); ++Next) {
    for (User *U : Copies[Next]->users()) {
      if (passesBitsOn(*U) && Copies.size() < MaxCopies)
        Copies.insert(U);
      else if (!Copies[Next]->getType()->isFloatingPointTy() ||
               (!isArithmetic(*U) &&
                !isa<FCmpInst, FPToSIInst, FPToUIInst>(U) &&
                !isSaturatingConversion(*cast<Instruction>(U))))
        return true;
    }
  }
  return false;
}

} // namespace ptxforge

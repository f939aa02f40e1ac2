// A GPU has no divider, and a remainder takes dozens of instructions. But an
// index that wraps round, `(i + 1) % n` or `(i + n - 1) % n`, is less than 2n.
// So n is subtracted once, and only what is still too large is divided.
//
// Most of a division is to find a reciprocal, which ptxas takes out of few
// loops, and of none for 64 bits. Other divisions by an invariant get one here.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

static bool hasAddend(Value *Sum, Value *Addend, unsigned Depth = 3) {
  Value *X = nullptr, *Y = nullptr;
  if (Sum == Addend || Depth == 0)
    return Sum == Addend;
  if (match(Sum, m_Sub(m_Value(X), m_Value())))
    return hasAddend(X, Addend, Depth - 1);
  return match(Sum, m_Add(m_Value(X), m_Value(Y))) &&
         (hasAddend(X, Addend, Depth - 1) || hasAddend(Y, Addend, Depth - 1));
}

static bool wrapsRound(Instruction &I) {
  if (I.getOpcode() != Instruction::URem || !I.getType()->isIntegerTy() ||
      isa<Constant>(I.getOperand(1)))
    return false;
  return match(I.getOperand(0), m_ZExtOrSelf(m_AddLike(m_Value(), m_One()))) ||
         hasAddend(I.getOperand(0), I.getOperand(1));
}

/// The outermost loop in which \p I divides by one number, if that is worth a
/// reciprocal.
static const Loop *loopOfDivisor(Instruction &I, FunctionAnalysisManager &FAM) {
  Type *T = I.getType();
  if (!I.isIntDivRem() || !(T->isIntegerTy(32) || T->isIntegerTy(64)) ||
      isa<Constant>(I.getOperand(1)) || wrapsRound(I))
    return nullptr;
  const Loop *L =
      FAM.getResult<LoopAnalysis>(*I.getFunction()).getLoopFor(I.getParent());
  if (!L || isFallback(L) || !L->isLoopInvariant(I.getOperand(1)))
    return nullptr;
  // The backend divides small numbers of 64 bits as 32, and counters are small.
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(*I.getFunction());
  if (const SCEV *Dividend = SE.getSCEV(I.getOperand(0));
      T->isIntegerTy(64) && (SE.getUnsignedRangeMax(Dividend).isIntN(32) ||
                             !SCEVExprContains(Dividend, [&](const SCEV *S) {
                               return isa<SCEVUnknown>(S) &&
                                      !SE.isLoopInvariant(S, L);
                             })))
    return nullptr;
  while (L->getParentLoop() &&
         L->getParentLoop()->isLoopInvariant(I.getOperand(1)))
    L = L->getParentLoop();
  return L;
}

static Value *magnitude(Value *V, bool IsSigned, IRBuilder<> &B) {
  return IsSigned ? B.CreateBinaryIntrinsic(Intrinsic::abs, V, B.getFalse())
                  : V;
}

/// The high half of a product with \p Inverse is the quotient, or one less.
static void multiply(Instruction &I, bool IsSigned, Value *D, Value *Inverse) {
  IRBuilder<> B(&I);
  Type *T = I.getType(), *Double = T->getExtendedType();
  Value *Given = frozen(B, I.getOperand(0)), *N = magnitude(Given, IsSigned, B);
  Value *Wide = B.CreateZExt(N, Double);
  Wide = B.CreateMul(Wide, B.CreateZExt(Inverse, Double));
  Value *Q = B.CreateTrunc(B.CreateLShr(Wide, T->getIntegerBitWidth()), T);
  Value *R = B.CreateSub(N, B.CreateMul(Q, D)), *Under = B.CreateICmpUGE(R, D);
  bool Divides =
      is_contained({Instruction::UDiv, Instruction::SDiv}, I.getOpcode());
  Value *Result = Divides ? B.CreateAdd(Q, B.CreateZExt(Under, T))
                          : B.CreateSelect(Under, B.CreateSub(R, D), R);
  if (IsSigned) {
    Value *IsNegative =
        B.CreateIsNeg(Divides ? B.CreateXor(Given, I.getOperand(1)) : Given);
    Result = B.CreateSelect(IsNegative, B.CreateNeg(Result), Result);
  }
  replaceAndErase(I, Result);
}

static bool shareReciprocals(Function &F, FunctionAnalysisManager &FAM) {
  // The divisor is noted first, since it may be a division that is replaced.
  SmallVector<std::tuple<Instruction *, const Loop *, Value *>> Found;
  for (Instruction &I : instructions(F))
    if (const Loop *L = loopOfDivisor(I, FAM))
      Found.emplace_back(&I, L, I.getOperand(1));
  DenseMap<std::tuple<const Loop *, Value *, unsigned>,
           std::pair<Value *, Value *>>
      Shared;
  for (auto [I, L, Divisor] : Found) {
    bool IsSigned =
        is_contained({Instruction::SDiv, Instruction::SRem}, I->getOpcode());
    auto &[D, Inverse] = Shared[{L, Divisor, IsSigned}];
    if (!D) {
      auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
      IRBuilder<> B(DT[L->getHeader()]->getIDom()->getBlock()->getTerminator());
      // The loop may never divide.
      D = magnitude(frozen(B, I->getOperand(1)), IsSigned, B);
      D = B.CreateBinaryIntrinsic(Intrinsic::umax, D,
                                  ConstantInt::get(D->getType(), 1));
      Inverse = B.CreateUDiv(Constant::getAllOnesValue(D->getType()), D);
    }
    multiply(*I, IsSigned, D, Inverse);
  }
  return !Found.empty();
}

bool shortenRemainders(Function &F, FunctionAnalysisManager &FAM) {
  bool Shared = shareReciprocals(F, FAM);
  SmallVector<Instruction *> Found(
      make_pointer_range(make_filter_range(instructions(F), wrapsRound)));
  for (Instruction *I : Found) {
    IRBuilder<> B(I);
    Value *X = B.CreateFreeze(I->getOperand(0)), *N = I->getOperand(1);
    Value *Less = B.CreateSelect(B.CreateICmpULT(X, N), X, B.CreateSub(X, N));
    BasicBlock *Head = I->getParent();
    Instruction *Divide = SplitBlockAndInsertIfThen(
        B.CreateICmpUGE(Less, N), I, /*Unreachable=*/false,
        MDBuilder(B.getContext()).createUnlikelyBranchWeights());
    B.SetInsertPoint(I);
    PHINode *Result = B.CreatePHI(I->getType(), 2);
    I->replaceAllUsesWith(Result);
    I->moveBefore(Divide->getIterator());
    Result->addIncoming(Less, Head);
    Result->addIncoming(I, Divide->getParent());
  }
  return Shared || !Found.empty();
}

} // namespace ptxforge

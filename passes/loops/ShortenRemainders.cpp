// A GPU has no divider, and a remainder takes dozens of instructions. But an
// index that wraps round, `(i + 1) % n` or `(i + n - 1) % n`, is less than 2n.
// So n is subtracted once, and only what is still too large is divided.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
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

bool shortenRemainders(Function &F, AnalysisManager<Function> &) {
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
  return !Found.empty();
}

} // namespace ptxforge

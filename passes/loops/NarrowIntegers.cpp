// Rust counts in usize, and a GPU takes two or more instructions for what it
// does to 64 bits. In loops, values that are known to fit are worked out in 32.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LazyValueInfo.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// Whether the low half of the result depends only on the operands' low halves.
static bool ignoresHighBits(const Instruction &I) {
  return isa<PHINode, SelectInst>(I) || I.isBitwiseLogicOp() ||
         is_contained({Instruction::Add, Instruction::Sub, Instruction::Mul},
                      I.getOpcode());
}

static bool canNarrow(Instruction &I, function_ref<bool(Use &)> OperandFits,
                      function_ref<bool()> ResultFits) {
  if (auto *Compare = dyn_cast<ICmpInst>(&I))
    return Compare->getOperand(0)->getType()->isIntegerTy(64) &&
           !Compare->isSigned() && all_of(I.operands(), OperandFits);
  if (!I.getType()->isIntegerTy(64))
    return false;
  auto *Amount = I.isShift() ? dyn_cast<ConstantInt>(I.getOperand(1)) : nullptr;
  bool ShortShift = Amount && Amount->getValue().ult(32);
  if (ignoresHighBits(I) || (I.getOpcode() == Instruction::Shl && ShortShift))
    return ResultFits();
  return (I.getOpcode() == Instruction::UDiv ||
          I.getOpcode() == Instruction::URem ||
          (I.getOpcode() == Instruction::LShr && ShortShift)) &&
         all_of(I.operands(), OperandFits);
}

static Value *lowHalf(Value *V, IRBuilder<> &B) {
  auto *Extended = dyn_cast<ZExtInst>(V);
  return B.CreateZExtOrTrunc(Extended ? Extended->getOperand(0) : V,
                             B.getInt32Ty());
}

static void narrow(Instruction &I) {
  assert((isa<ICmpInst>(I) || I.getType()->isIntegerTy(64)) &&
         "the result is extended back to 64 bits");
  IRBuilder<> B(&I);
  Instruction *Copy = B.Insert(I.clone());
  Copy->dropPoisonGeneratingFlags();
  if (!isa<ICmpInst>(I))
    Copy->mutateType(B.getInt32Ty());
  if (auto *Phi = dyn_cast<PHINode>(Copy)) {
    // Two edges from one block must bring the same value.
    for (BasicBlock *From :
         SmallSetVector<BasicBlock *, 4>(from_range, Phi->blocks())) {
      B.SetInsertPoint(From->getTerminator());
      Phi->setIncomingValueForBlock(
          From, lowHalf(Phi->getIncomingValueForBlock(From), B));
    }
  } else {
    B.SetInsertPoint(Copy);
    for (Use &Operand : Copy->operands())
      if (Operand->getType()->isIntegerTy(64))
        Operand = lowHalf(Operand, B);
  }
  if (isa<ICmpInst>(I))
    return replaceAndErase(I, Copy);
  B.SetInsertPoint(*Copy->getInsertionPointAfterDef());
  Value *Wide = B.CreateZExt(Copy, I.getType());
  replaceAndErase(I, Wide);
  for (User *U : make_early_inc_range(Wide->users()))
    if (isa<TruncInst>(U) && U->getType() == Copy->getType())
      replaceAndErase(*cast<Instruction>(U), Copy);
}

/// What the branches on the way to \p BB say of \p V. LazyValueInfo forgets it
/// in an inner loop.
static ConstantRange testedRange(Value &V, const BasicBlock &BB,
                                 const DominatorTree &DT) {
  ConstantRange Range = ConstantRange::getFull(64);
  for (User *U : V.users()) {
    CmpPredicate Predicate;
    const APInt *Bound = nullptr;
    if (!match(U, m_ICmp(Predicate, m_Specific(&V), m_APInt(Bound))))
      continue;
    ConstantRange Holds = ConstantRange::makeExactICmpRegion(Predicate, *Bound);
    for (User *Test : U->users())
      if (auto *Branch = dyn_cast<BranchInst>(Test))
        for (unsigned Way : {0, 1})
          if (DT.dominates(BasicBlockEdge(Branch->getParent(),
                                          Branch->getSuccessor(Way)),
                           &BB))
            Range = Range.intersectWith(Way ? Holds.inverse() : Holds);
  }
  return Range;
}

/// Whether what a phi takes as \p U fits when it is taken. In
/// `while d < n { d *= 2 }`, only the way round the loop bounds d. A stack's
/// length is a constant away from what a check has bounded.
static bool arrivesSmall(Use &U, LazyValueInfo &LVI, const DominatorTree &DT) {
  auto &Phi = *cast<PHINode>(U.getUser());
  BasicBlock *From = Phi.getIncomingBlock(U);
  if (LVI.getConstantRangeOnEdge(U, From, Phi.getParent())
          .getUnsignedMax()
          .isIntN(32))
    return true;
  Value *Before = nullptr;
  const APInt *Step = nullptr;
  if (!match(U.get(), m_Add(m_Value(Before), m_APInt(Step))) ||
      isa<Constant>(Before))
    return false;
  ConstantRange Range = testedRange(*Before, *From, DT);
  if (isKnownNonZero(Before, Phi.getDataLayout()))
    Range = Range.difference(APInt::getZero(64));
  return Range.add(*Step).getUnsignedMax().isIntN(32);
}

static bool fits(Value *V, ScalarEvolution &SE, LazyValueInfo &LVI,
                 const DominatorTree &DT) {
  constexpr size_t MaxSources = 16;
  SmallSetVector<Value *, 8> Sources;
  Sources.insert(V);
  for (size_t Next = 0; Next < Sources.size(); ++Next) {
    if (SE.getUnsignedRangeMax(SE.getSCEV(Sources[Next])).isIntN(32))
      continue;
    auto *Phi = dyn_cast<PHINode>(Sources[Next]);
    if (!Phi || Sources.size() > MaxSources)
      return false;
    for (Use &U : Phi->incoming_values())
      if (!arrivesSmall(U, LVI, DT))
        Sources.insert(U);
  }
  return true;
}

bool narrowIntegers(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &LVI = FAM.getResult<LazyValueAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto Fits = [&](Value *V) { return fits(V, SE, LVI, DT); };
  SmallVector<Instruction *> Found;
  for (BasicBlock &BB : F)
    if (Loop *L = Loops.getLoopFor(&BB); L && !isFallback(L))
      for (Instruction &I : BB)
        if (canNarrow(I, Fits, [&] { return Fits(&I); }))
          Found.push_back(&I);
  for (Instruction *I : Found)
    narrow(*I);
  return !Found.empty();
}

} // namespace ptxforge

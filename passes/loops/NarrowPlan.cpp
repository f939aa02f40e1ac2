#include "passes/loops/NarrowPlan.h"
#include "passes/loops/Narrowing.h"
#include "passes/loops/ValueRanges.h"
#include "passes/utils/Branches.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"

using namespace llvm;

namespace ptxforge {

NarrowPlan::NarrowPlan(Function &F, ArrayRef<Value *> Small,
                       FunctionAnalysisManager &FAM)
    : SE(FAM.getResult<ScalarEvolutionAnalysis>(F)) {
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  ValueRanges Ranges(F, Small, FAM);
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    uint64_t Weight = weightOf(*BB, Loops);
    for (Instruction &I : *BB) {
      Work += Weight;
      addUndefined(I, Ranges);
      if (Ranges.isWordFreeze(I))
        Fitting.emplace_back(&I, false);
      else if (Weight)
        Saved += Weight * add(I, Ranges);
    }
  }
  keepCountersWhole(Loops);
}

void NarrowPlan::addUndefined(Instruction &I, ValueRanges &Ranges) {
  for (Use &U : I.operands())
    if (isa<UndefValue>(U) && !isa<PoisonValue>(U) &&
        U->getType()->isIntegerTy() && I.getType()->isIntegerTy() &&
        !(isa<PHINode>(I) && Ranges.at(&I, I.getParent()).isFullSet()))
      Undefined.push_back(&U);
}

/// A counter that changed its width in each round could not be counted.
void NarrowPlan::keepCountersWhole(const LoopInfo &Loops) {
  SmallPtrSet<Value *, 32> Narrowed(from_range, make_first_range(Fitting));
  for (const Loop *L : Loops.getLoopsInPreorder())
    for (PHINode &Phi : L->getHeader()->phis()) {
      BinaryOperator *Next = nullptr;
      if (Value *Start = nullptr, *Step = nullptr;
          matchSimpleRecurrence(&Phi, Next, Start, Step) &&
          is_contained({Instruction::Add, Instruction::Sub},
                       Next->getOpcode()) &&
          Narrowed.contains(&Phi) != Narrowed.contains(Next)) {
        Narrowed.erase(&Phi);
        Narrowed.erase(Next);
      }
    }
  erase_if(Fitting,
           [&](auto &Entry) { return !Narrowed.contains(Entry.first); });
}

/// One instruction multiplies two words, if both have a sign or neither has.
unsigned NarrowPlan::addFactors(Instruction &Product, ValueRanges &Ranges) {
  auto IsAmong = [&](const ConstantRange &Words, Value *V) {
    return Words.contains(Ranges.at(V, Product.getParent()));
  };
  bool IsSigned = any_of(Product.operand_values(), [&](Value *V) {
    return IsAmong(signedWords(), V) && !IsAmong(unsignedWords(), V);
  });
  size_t Before = Factors.size();
  for (Use &U : Product.operands())
    if (!isa<Constant>(U) &&
        !(IsSigned ? isa<SExtInst>(U) : isa<ZExtInst>(U)) &&
        IsAmong(IsSigned ? signedWords() : unsignedWords(), U))
      Factors.emplace_back(&U, IsSigned);
  return Factors.size() - Before;
}

static std::optional<bool> outcomeOf(CmpInst::Predicate Is,
                                     const ConstantRange &Left,
                                     const ConstantRange &Right) {
  if (Left.icmp(Is, Right))
    return true;
  if (Left.icmp(CmpInst::getInversePredicate(Is), Right))
    return false;
  return std::nullopt;
}

static std::optional<bool> outcomeOf(ICmpInst &Compare, ValueRanges &Ranges,
                                     ScalarEvolution &SE) {
  auto RangeOf = [&](Value *V) { return Ranges.at(V, Compare.getParent()); };
  Value *X = Compare.getOperand(0), *Y = Compare.getOperand(1);
  ConstantRange Left = RangeOf(X), Right = RangeOf(Y);
  std::optional<bool> Holds = outcomeOf(Compare.getPredicate(), Left, Right);
  if (Holds || !isa<BinaryOperator>(X) || !isa<BinaryOperator>(Y) ||
      !Left.isAllNonNegative() || !Right.isAllNonNegative())
    return Holds;
  // The two ends of `x[i * n..(i + 1) * n]` are n apart.
  auto GapOf = [&](Value *From, Value *To) {
    const SCEV *Gap = SE.getMinusSCEV(SE.getSCEV(To), SE.getSCEV(From));
    const auto *Whole = dyn_cast<SCEVUnknown>(Gap);
    return Whole ? RangeOf(Whole->getValue()) : SE.getSignedRange(Gap);
  };
  CmpInst::Predicate Is = Compare.getSignedPredicate();
  Holds = outcomeOf(Is, GapOf(Y, X), APInt::getZero(64));
  return Holds ? Holds : outcomeOf(Is, APInt::getZero(64), GapOf(X, Y));
}

/// Returns how many instructions that saves.
unsigned NarrowPlan::add(Instruction &I, ValueRanges &Ranges) {
  auto RangeOf = [&](Value *V) { return Ranges.at(V, I.getParent()); };
  if (auto *Compare = dyn_cast<ICmpInst>(&I);
      Compare && isWide(I.getOperand(0))) {
    if (std::optional<bool> Holds = outcomeOf(*Compare, Ranges, SE)) {
      Settled.emplace_back(&I, *Holds);
      return 2;
    }
  }
  if (bool Plain = fitsIn(unsignedWords(), I, RangeOf);
      Plain || fitsIn(signedWords(), I, RangeOf)) {
    Fitting.emplace_back(&I, !Plain);
    return savedByNarrowing(I);
  }
  return isWide(&I) && I.getOpcode() == Instruction::Mul ? addFactors(I, Ranges)
                                                         : 0;
}

bool NarrowPlan::carryOut() const {
  for (Use *U : Undefined)
    U->set(Constant::getNullValue(U->get()->getType()));
  for (auto [U, IsSigned] : Factors) {
    IRBuilder<> B(cast<Instruction>(U->getUser()));
    U->set(B.CreateIntCast(lowHalf(*U, B), B.getInt64Ty(), IsSigned));
  }
  for (auto [I, Holds] : Settled)
    replaceAndErase(*I, ConstantInt::getBool(I->getType(), Holds));
  for (auto [I, IsSigned] : Fitting)
    narrow(*I, IsSigned);
  return !Undefined.empty() || !Factors.empty() || !Settled.empty() ||
         !Fitting.empty();
}

} // namespace ptxforge

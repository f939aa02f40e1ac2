// Interval arithmetic at run time. An index is a SCEV expression over values
// that are fixed during the loop and the counters of the loop and those inside
// it. Its least and greatest values are computed before the loop, as unsigned
// numbers, and each step that could wrap adds a condition that it does not.

#include "passes/bounds/LoopRanges.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Scev.h"
#include "target/backend/Compat.h"
#include "llvm/Analysis/InstSimplifyFolder.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionDivision.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Range {
  Value *Low, *High;
  /// The expression in 64 bits, given that nothing in it wraps.
  const SCEV *Plain = nullptr;
};

class GuardWriter {
public:
  GuardWriter(const LoopContext &Ctx, BasicBlock &At)
      : L(Ctx.L), SE(Ctx.SE), DT(Ctx.DT), Expander(Ctx.Expander), At(At),
        Uniform(Ctx.Uniform),
        B(At.getContext(), InstSimplifyFolder(At.getDataLayout())),
        Result{B.getTrue()} {
    assert(L.getLoopPreheader() && L.contains(&At) &&
           "the test is written before the loop, for a block within it");
    B.SetInsertPoint(L.getLoopPreheader()->getTerminator());
  }

  bool requireComparison(const Comparison &Wanted);
  bool requireApart(const Span &Loaded, const Span &Stored);
  Guard guard() const { return Result; }

private:
  void require(Value *Condition) {
    Result.Test = B.CreateAnd(Result.Test, Condition);
  }
  const SCEV *widen(const SCEV *S) {
    return SE.getNoopOrZeroExtend(S, B.getInt64Ty());
  }
  Value *asHalf(Value *X);
  Value *add(Value *X, Value *Y);
  Value *multiply(Value *X, Value *Y);
  Value *fixedValue(const SCEV *S);
  const SCEV *countOfUnrolled(const Loop &Counted,
                              ArrayRef<BasicBlock *> Exiting);
  Value *lastIteration(const Loop &Counted, bool MayDivide);
  std::optional<Range> rangeOf(const SCEV *S);
  std::optional<Range> rangeByCondition(const SCEV *S);
  std::optional<Range> rangeOfHalving(Value &V);
  std::optional<Range> findRange(const SCEV *S);
  std::optional<Range> rangeOfClamp(const SCEVNAryExpr &Clamp);
  std::optional<Range> rangeOfCast(const SCEVCastExpr &Cast);
  std::optional<Range> rangeOfOperation(const SCEVNAryExpr &Operation);
  std::optional<Range> rangeByCount(const SCEVAddRecExpr &Counter,
                                    bool MayDivide);
  std::optional<Range> rangeByLatch(const SCEV *S, const Loop &Inner);

  Loop &L;
  ScalarEvolution &SE;
  DominatorTree &DT;
  SCEVExpander &Expander;
  BasicBlock &At;
  bool Uniform;
  IRBuilder<InstSimplifyFolder> B;
  Guard Result;
  DenseMap<const SCEV *, Value *> FixedValues;
  unsigned Budget = 64; ///< Expressions share operands, and may be huge.
};

} // namespace

/// Requires that \p X fits in 32 bits, and lets the backend see that it does.
Value *GuardWriter::asHalf(Value *X) {
  assert(X->getType()->isIntegerTy(64) && "only a 64-bit number has halves");
  require(B.CreateICmpULE(X, B.getInt64(UINT32_MAX)));
  return B.CreateZExt(B.CreateTrunc(X, B.getInt32Ty()), X->getType());
}

Value *GuardWriter::add(Value *X, Value *Y) {
  Value *Sum = B.CreateAdd(X, Y);
  // The signs of many such operands are tested at once.
  require(X->getType()->isIntegerTy(64) ? B.CreateIsNotNeg(B.CreateOr(X, Y))
                                        : B.CreateICmpUGE(Sum, X));
  return Sum;
}

Value *GuardWriter::multiply(Value *X, Value *Y) {
  unsigned Bits = X->getType()->getIntegerBitWidth();
  if (isa<ConstantInt>(X))
    std::swap(X, Y);
  if (auto *Factor = dyn_cast<ConstantInt>(Y)) {
    if (!Factor->isZero())
      require(B.CreateICmpULE(
          X, B.getInt(APInt::getMaxValue(Bits).udiv(Factor->getValue()))));
  } else if (Bits == 64) {
    // Far cheaper on a GPU than the high half of a product.
    X = asHalf(X);
    Y = asHalf(Y);
  } else {
    Type *Wide = B.getIntNTy(2 * Bits);
    require(B.CreateICmpULE(
        B.CreateMul(B.CreateZExt(X, Wide), B.CreateZExt(Y, Wide)),
        B.getInt(APInt::getLowBitsSet(2 * Bits, Bits))));
  }
  return B.CreateMul(X, Y);
}

Value *GuardWriter::fixedValue(const SCEV *S) {
  Instruction *Before = &*B.GetInsertPoint();
  if (isa<SCEVCouldNotCompute>(S) || !SE.isLoopInvariant(S, &L) ||
      !Expander.isSafeToExpandAt(S, Before))
    return nullptr;
  // A count may be poison, and yet a check fail before the loop looks at it.
  Value *&Frozen = FixedValues[S];
  if (!Frozen)
    Frozen = frozen(B, Expander.expandCodeFor(S, S->getType(), Before));
  return Frozen;
}

/// rustc may have unrolled a loop N times with an exit `i + j == end` in each
/// copy. No exit can be counted alone, but together they see every value of i.
const SCEV *GuardWriter::countOfUnrolled(const Loop &Counted,
                                         ArrayRef<BasicBlock *> Exiting) {
  SmallVector<BasicBlock *> Exits(Exiting);
  erase_if(Exits, [&](BasicBlock *Block) {
    return !Counted.getLoopLatch() ||
           !DT.dominates(Block, Counted.getLoopLatch());
  });
  sort(Exits, [&](BasicBlock *A, BasicBlock *B) {
    return DT.properlyDominates(A, B);
  });

  const SCEV *Left = nullptr; // The first exit's `end - i`, on entry.
  uint64_t Copies = 0, Passed = 0;
  for (BasicBlock *Block : Exits) {
    auto *Branch = dyn_cast<BranchInst>(Block->getTerminator());
    auto *Compare =
        Branch ? dyn_cast<ICmpInst>(Branch->getCondition()) : nullptr;
    if (!Compare || !Compare->getOperand(0)->getType()->isIntegerTy() ||
        Compare->getPredicate() != (Counted.contains(Branch->getSuccessor(0))
                                        ? CmpInst::ICMP_NE
                                        : CmpInst::ICMP_EQ))
      return nullptr;
    const auto *Gap = dyn_cast<SCEVAddRecExpr>(
        SE.getMinusSCEV(SE.getSCEV(Compare->getOperand(1)),
                        SE.getSCEV(Compare->getOperand(0))));
    if (!Gap || Gap->getLoop() != &Counted)
      return nullptr;
    if (!Left)
      Left = Gap->getStart();
    Type *T = Left->getType();
    if (Gap->getStart() != SE.getMinusSCEV(Left, SE.getConstant(T, Copies++)) ||
        Gap->getStepRecurrence(SE) !=
            SE.getNegativeSCEV(SE.getConstant(T, Exits.size())))
      return nullptr;
    Passed += Counted.contains(&At) && DT.properlyDominates(Block, &At);
  }
  if (!Left)
    return nullptr;
  return SE.getUDivExpr(
      SE.getMinusSCEV(Left, SE.getConstant(Left->getType(), Passed)),
      SE.getConstant(Left->getType(), Copies));
}

/// A bound on the number of the iterations in which block At runs, from 0.
Value *GuardWriter::lastIteration(const Loop &Counted, bool MayDivide) {
  SmallVector<BasicBlock *> Exiting;
  Counted.getExitingBlocks(Exiting);
  erase_if(Exiting, [](BasicBlock *Block) { return findCheck(*Block); });
  SmallVector<const SCEV *> Counts;
  if (const SCEV *Count = countOfUnrolled(Counted, Exiting))
    return fixedValue(Count);
  for (BasicBlock *Block : Exiting) {
    const SCEV *Count =
        SE.getExitCount(&Counted, Block, ScalarEvolution::SymbolicMaximum);
    if (isa<SCEVCouldNotCompute>(Count) || !SE.isLoopInvariant(Count, &L) ||
        (!MayDivide && divides(Count)))
      continue;
    // If this wraps, At never runs.
    if (Counted.contains(&At) && DT.properlyDominates(Block, &At))
      Count = SE.getMinusSCEV(Count, SE.getOne(Count->getType()));
    Counts.push_back(Count);
  }
  return Counts.empty() ? nullptr : fixedValue(sequentialUMin(SE, Counts));
}

std::optional<Range> GuardWriter::rangeByCount(const SCEVAddRecExpr &Counter,
                                               bool MayDivide) {
  if (!Counter.isAffine())
    return std::nullopt;
  const SCEV *Step = Counter.getStepRecurrence(SE);
  bool Falls = runsBackwards(Step);
  Value *Stride = fixedValue(Falls ? SE.getNegativeSCEV(Step) : Step);
  Value *Last = Stride ? lastIteration(*Counter.getLoop(), MayDivide) : nullptr;
  std::optional<Range> Start =
      Last ? rangeOf(Counter.getStart()) : std::nullopt;
  if (!Start)
    return std::nullopt;

  Value *Steps = B.CreateZExtOrTrunc(Last, Stride->getType());
  require(B.CreateICmpEQ(B.CreateZExtOrTrunc(Steps, Last->getType()), Last));
  Value *Distance = multiply(Stride, Steps);
  if (!isa<Constant>(Stride) && Stride->getType()->isIntegerTy(64))
    Stride = asHalf(Stride);
  Step = widen(SE.getSCEV(Stride));
  const SCEV *Plain =
      SE.getAddRecExpr(Start->Plain, Falls ? SE.getNegativeSCEV(Step) : Step,
                       Counter.getLoop(), SCEV::FlagAnyWrap);
  if (!Falls)
    return Range{Start->Low, add(Start->High, Distance), Plain};
  require(B.CreateICmpUGE(Start->Low, Distance));
  return Range{B.CreateSub(Start->Low, Distance), Start->High, Plain};
}

/// How many times as fast as \p Counter the value \p S advances. It is a guess,
/// for the caller to verify.
static const SCEV *factorOf(const SCEV *S, const SCEV *Counter,
                            ScalarEvolution &SE) {
  const SCEV *Factor = SE.getOne(S->getType()), *Rest = nullptr;
  const auto *Fast = dyn_cast<SCEVAddRecExpr>(S),
             *Slow = dyn_cast<SCEVAddRecExpr>(Counter);
  // A factor is spread over the terms of a sum.
  auto FirstTerm = [&](const SCEVAddRecExpr *Of) -> const SCEV * {
    const SCEV *Step = Of->getStepRecurrence(SE);
    if (const auto *Sum = dyn_cast<SCEVAddExpr>(Step))
      return Sum->getOperand(0);
    return Step;
  };
  if (Fast && Slow)
    SCEVDivision::divide(SE, FirstTerm(Fast), FirstTerm(Slow), &Factor, &Rest);
  return Factor;
}

/// In `while i < n { ...; i += stride }`, i is below n however it advances, and
/// counting the iterations would take a division.
std::optional<Range> GuardWriter::rangeByLatch(const SCEV *S,
                                               const Loop &Inner) {
  ICmpInst *Compare = Inner.getLatchCmpInst();
  if (!Compare || !Inner.getLoopPreheader() ||
      !Inner.isLoopExiting(Inner.getLoopLatch()))
    return std::nullopt;
  BasicBlock *Latch = Inner.getLoopLatch();
  std::optional<Comparison> Goes = asLess(
      Compare, Latch->getTerminator()->getSuccessor(0) == Inner.getHeader());
  if (!Goes || Goes->Predicate != CmpInst::ICMP_ULT)
    return std::nullopt;

  for (PHINode &Phi : Inner.getHeader()->phis()) {
    if (Phi.getType() != S->getType() ||
        Phi.getIncomingValueForBlock(Latch) != Goes->Left)
      continue;
    const SCEV *Counter = SE.getSCEV(&Phi), *Factor = factorOf(S, Counter, SE);
    const SCEV *Offset = SE.getMinusSCEV(S, SE.getMulExpr(Factor, Counter));
    if (!SE.isLoopInvariant(Offset, &Inner) || SE.isKnownNegative(Offset))
      continue;
    auto Start = rangeOf(
        SE.getSCEV(Phi.getIncomingValueForBlock(Inner.getLoopPreheader())));
    auto Shift = rangeOf(Offset);
    Value *End = fixedValue(SE.getSCEV(Goes->Right)), *By = fixedValue(Factor);
    if (!Start || !Shift || !End || !By)
      return std::nullopt;
    Value *High = B.CreateBinaryIntrinsic(
        Intrinsic::umax, Start->High,
        B.CreateSub(End, ConstantInt::get(End->getType(), 1)));
    return Range{Shift->Low, add(multiply(High, By), Shift->High)};
  }
  return std::nullopt;
}

std::optional<Range> GuardWriter::rangeOfCast(const SCEVCastExpr &Cast) {
  Type *To = Cast.getType();
  // A truncation is how SCEV spells `x % 256`: it is meant to wrap.
  if (isa<SCEVTruncateExpr>(Cast) && !To->isIntegerTy(32))
    return Range{Constant::getNullValue(To), Constant::getAllOnesValue(To)};
  std::optional<Range> Inner = rangeOf(Cast.getOperand());
  if (!Inner)
    return std::nullopt;
  if (isa<SCEVSignExtendExpr>(Cast))
    require(B.CreateIsNotNeg(Inner->High));
  Range Outer{B.CreateZExtOrTrunc(Inner->Low, To),
              B.CreateZExtOrTrunc(Inner->High, To), Inner->Plain};
  require(B.CreateICmpEQ(
      B.CreateZExtOrTrunc(Outer.High, Inner->High->getType()), Inner->High));
  return Outer;
}

std::optional<Range>
GuardWriter::rangeOfOperation(const SCEVNAryExpr &Operation) {
  std::optional<Range> All;
  for (const SCEV *Operand : Operation.operands()) {
    // With a negative constant the operation is meant to wrap.
    std::optional<Range> Next =
        isa<SCEVConstant>(Operand) && SE.isKnownNegative(Operand)
            ? std::nullopt
            : rangeOf(Operand);
    if (!Next)
      return std::nullopt;
    if (!All)
      All = Next;
    else if (isa<SCEVAddExpr>(Operation))
      All = {B.CreateAdd(All->Low, Next->Low), add(All->High, Next->High),
             SE.getAddExpr(All->Plain, Next->Plain)};
    else if (isa<SCEVMulExpr>(Operation))
      All = {B.CreateMul(All->Low, Next->Low), multiply(All->High, Next->High),
             SE.getMulExpr(All->Plain, Next->Plain)};
    else
      All = {B.CreateBinaryIntrinsic(Intrinsic::umax, All->Low, Next->Low),
             B.CreateBinaryIntrinsic(Intrinsic::umax, All->High, Next->High)};
  }
  return All;
}

/// What `min(i, n - 1)`, with or without `max(i, 0)`, clamps may be anything.
std::optional<Range> GuardWriter::rangeOfClamp(const SCEVNAryExpr &Clamp) {
  const SCEVNAryExpr *Min = &Clamp;
  if (isa<SCEVSMaxExpr>(Clamp))
    Min = Clamp.getNumOperands() == 2 && Clamp.getOperand(0)->isZero()
              ? dyn_cast<SCEVSMinExpr>(Clamp.getOperand(1))
              : nullptr;
  if (!Min)
    return std::nullopt;
  const auto *Limit = find_if(Min->operands(), [&](const SCEV *S) {
    return SE.isLoopInvariant(S, &L);
  });
  Value *High = Limit == Min->operands().end() ? nullptr : fixedValue(*Limit);
  if (!High)
    return std::nullopt;
  if (isa<SCEVSMinExpr>(Min)) {
    if (Min == &Clamp && !all_of(Min->operands(), [&](const SCEV *S) {
          return S == *Limit || SE.isKnownNonNegative(S);
        }))
      return std::nullopt;
    require(B.CreateIsNotNeg(High));
  }
  return Range{Constant::getNullValue(High->getType()), High};
}

/// In `if thread < half { ... }`, the bound is the same for the whole block,
/// though the thread's index is not.
std::optional<Range> GuardWriter::rangeByCondition(const SCEV *S) {
  for (auto *Node = DT.getNode(&At); Node->getBlock() != L.getHeader();
       Node = Node->getIDom()) {
    BasicBlock *Below = Node->getBlock(),
               *Above = Below->getSinglePredecessor();
    auto *Branch =
        Above ? dyn_cast<BranchInst>(Above->getTerminator()) : nullptr;
    if (!Branch || !Branch->isConditional() || findCheck(*Above))
      continue;
    auto Known =
        asLess(Branch->getCondition(), Branch->getSuccessor(0) == Below);
    if (!Known)
      continue;
    auto [Predicate, Small, Large] = *Known;
    if (Predicate != CmpInst::ICMP_ULT || SE.getSCEV(Small) != S ||
        L.isLoopInvariant(Large))
      continue;
    if (std::optional<Range> Bound = rangeOf(SE.getSCEV(Large)))
      return Range{Constant::getNullValue(S->getType()),
                   B.CreateSub(Bound->High, ConstantInt::get(S->getType(), 1))};
  }
  return std::nullopt;
}

/// `half /= 2` never makes it larger.
std::optional<Range> GuardWriter::rangeOfHalving(Value &V) {
  auto *Phi = dyn_cast<PHINode>(&V);
  BinaryOperator *Next = nullptr;
  Value *Start = nullptr, *Amount = nullptr;
  if (!Phi || !matchSimpleRecurrence(Phi, Next, Start, Amount) ||
      Next->getOpcode() != Instruction::LShr || Next->getOperand(0) != Phi)
    return std::nullopt;
  std::optional<Range> First = rangeOf(SE.getSCEV(Start));
  if (!First)
    return std::nullopt;
  return Range{Constant::getNullValue(V.getType()), First->High};
}

std::optional<Range> GuardWriter::rangeOf(const SCEV *S) {
  if (Budget == 0 || !S->getType()->isIntegerTy() ||
      S->getType()->getIntegerBitWidth() > 64)
    return std::nullopt;
  --Budget;
  std::optional<Range> Found =
      Uniform && !isa<SCEVConstant>(S) && SE.isLoopInvariant(S, &L)
          ? rangeByCondition(S)
          : std::nullopt;
  if (!Found)
    Found = findRange(S);
  if (Found && !Found->Plain)
    Found->Plain = widen(S);
  return Found;
}

std::optional<Range> GuardWriter::findRange(const SCEV *S) {
  if (SE.isLoopInvariant(S, &L)) {
    Value *V = fixedValue(S);
    return V ? std::optional(Range{V, V}) : std::nullopt;
  }
  if (const auto *Counter = dyn_cast<SCEVAddRecExpr>(S)) {
    if (!L.contains(Counter->getLoop()))
      return std::nullopt;
    std::optional<Range> Found = rangeByCount(*Counter, /*MayDivide=*/false);
    if (!Found)
      Found = rangeByLatch(S, *Counter->getLoop());
    return Found ? Found : rangeByCount(*Counter, /*MayDivide=*/true);
  }
  if (const auto *Cast = dyn_cast<SCEVCastExpr>(S))
    return rangeOfCast(*Cast);
  if (isa<SCEVAddExpr, SCEVMulExpr, SCEVUMaxExpr>(S))
    return rangeOfOperation(*cast<SCEVNAryExpr>(S));
  if (isa<SCEVUMinExpr, SCEVSMinExpr, SCEVSMaxExpr>(S))
    return rangeOfClamp(*cast<SCEVNAryExpr>(S));
  if (const auto *Division = dyn_cast<SCEVUDivExpr>(S)) {
    Value *By = divides(S) ? nullptr : fixedValue(Division->getRHS());
    std::optional<Range> Whole =
        By ? rangeOf(Division->getLHS()) : std::nullopt;
    if (!Whole || Division->getRHS()->isZero())
      return std::nullopt;
    return Range{B.CreateUDiv(Whole->Low, By), B.CreateUDiv(Whole->High, By)};
  }
  const auto *Unknown = dyn_cast<SCEVUnknown>(S);
  if (!Unknown)
    return std::nullopt;
  // LLVM turns `& 255` into arithmetic on bytes. A byte that is just loaded
  // may well index a shorter table.
  if (S->getType()->isIntegerTy(8) && isa<BinaryOperator>(Unknown->getValue()))
    return Range{B.getInt8(0), B.getInt8(UINT8_MAX)};
  if (std::optional<Range> Found = rangeOfHalving(*Unknown->getValue()))
    return Found;
  return rangeByLatch(S, L);
}

bool GuardWriter::requireComparison(const Comparison &Wanted) {
  CmpInst::Predicate Predicate = Wanted.Predicate;
  const SCEV *Left = SE.getSCEV(Wanted.Left), *Right = SE.getSCEV(Wanted.Right);
  if (ICmpInst::isEquality(Predicate) && SE.isLoopInvariant(Left, &L) &&
      SE.isLoopInvariant(Right, &L)) {
    Value *One = fixedValue(Left), *Other = fixedValue(Right);
    if (One && Other)
      require(B.CreateICmp(Predicate, One, Other));
    return One && Other;
  }
  // IndVarSimplify writes `i != n` for `i < n` when i counts up.
  if (Predicate == CmpInst::ICMP_NE) {
    if (SE.isLoopInvariant(Left, &L))
      std::swap(Left, Right);
    const auto *Counter = dyn_cast<SCEVAddRecExpr>(Left);
    if (!Counter || !SE.isKnownPositive(Counter->getStepRecurrence(SE)) ||
        Right->isZero())
      return false;
    Predicate = CmpInst::ICMP_ULT;
  }
  if (ICmpInst::isEquality(Predicate))
    return false;

  std::optional<Range> Small = rangeOf(Left);
  if (!Small)
    return false;
  Result.Index = widen(Left);
  Result.Plain = Small->Plain;
  if (!SE.isLoopInvariant(Left, &L) && !SE.isLoopInvariant(Right, &L)) {
    // `x[i..i + n]` checks that its end does not wrap.
    Value *Gap = fixedValue(SE.getMinusSCEV(Right, Left));
    if (!Gap || CmpInst::isSigned(Predicate))
      return false;
    require(
        B.CreateICmp(Predicate, Small->High, B.CreateAdd(Small->High, Gap)));
    return true;
  }
  std::optional<Range> Large = rangeOf(Right);
  if (!Large)
    return false;
  // Signed, the order is the same if neither range holds both signs.
  if (CmpInst::isSigned(Predicate))
    for (const Range &R : {*Small, *Large})
      require(B.CreateIsNotNeg(B.CreateXor(R.Low, R.High)));
  require(B.CreateICmp(Predicate, Small->High, Large->Low));
  return true;
}

bool GuardWriter::requireApart(const Span &Loaded, const Span &Stored) {
  const SCEV *From = SE.getPtrToIntExpr(Loaded.Start, B.getInt64Ty());
  if (Loaded.Start->getType() != Stored.Start->getType() ||
      isa<SCEVCouldNotCompute>(From))
    return false;
  std::optional<Range> Read = rangeOf(From);
  Value *Written = fixedValue(SE.getPtrToIntExpr(Stored.Start, B.getInt64Ty()));
  if (!Read || !Written)
    return false;
  Value *Below =
      B.CreateICmpULE(add(Written, B.getInt64(Stored.Bytes)), Read->Low);
  Value *Above =
      B.CreateICmpULE(add(Read->High, B.getInt64(Loaded.Bytes)), Written);
  require(B.CreateOr(Below, Above));
  return true;
}

Value *emitApart(const LoopContext &Ctx, const Span &Read,
                 const Span &Written) {
  GuardWriter Writer(Ctx, *Read.At);
  if (!Writer.requireApart(Read, Written))
    return nullptr;
  return IRBuilder<>(Ctx.L.getLoopPreheader()->getTerminator())
      .CreateFreeze(Writer.guard().Test);
}

Guard emitGuard(const LoopContext &Ctx, Value &Condition, bool Wanted,
                BasicBlock &At) {
  IRBuilder<> B(Ctx.L.getLoopPreheader()->getTerminator());
  Guard Result;
  if (Ctx.L.isLoopInvariant(&Condition)) {
    Result.Test = Wanted ? &Condition : B.CreateNot(&Condition);
  } else if (auto Form = asLess(&Condition, Wanted);
             Form && Form->Left->getType()->isIntegerTy()) {
    GuardWriter Writer(Ctx, At);
    if (Writer.requireComparison(*Form))
      Result = Writer.guard();
  }
  if (!Result.Test || Result.Test == B.getFalse())
    return {};
  // The loop may never reach the check, and its operands may then be poison.
  Result.Test = B.CreateFreeze(Result.Test);
  return Result;
}

} // namespace ptxforge

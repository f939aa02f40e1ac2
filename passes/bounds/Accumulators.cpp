#include "passes/bounds/Accumulators.h"
#include "passes/bounds/LoopRanges.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/FixedRecords.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/AliasAnalysis.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ptxforge {

/// Each pair of a record and something else that is accessed costs a test.
static constexpr size_t MaxPairs = 28, MaxRecords = 32;

/// \p Pointer, with each index cut off at the length that it has
/// been compared with. That gives a range to what was loaded, too.
static const SCEV *boundedAddress(Value *Pointer, ArrayRef<Comparison> Facts,
                                  const LoopContext &Ctx) {
  ScalarEvolution &SE = Ctx.SE;
  auto *Element = dyn_cast<GEPOperator>(Pointer);
  Type *Number = SE.getEffectiveSCEVType(Pointer->getType());
  SmallMapVector<Value *, APInt, 4> Indices;
  APInt Offset(Number->getIntegerBitWidth(), 0);
  if (!Element || Ctx.L.isLoopInvariant(Pointer) ||
      !Element->collectOffset(SE.getDataLayout(), Offset.getBitWidth(), Indices,
                              Offset))
    return SE.getSCEV(Pointer);
  const SCEV *Address =
      SE.getAddExpr(boundedAddress(Element->getPointerOperand(), Facts, Ctx),
                    SE.getConstant(Offset));
  for (auto &[Index, Scale] : Indices) {
    const SCEV *S = SE.getSCEV(Index);
    const Comparison *Bound = findBound(
        Index, Facts, [&](Value *V) { return Ctx.L.isLoopInvariant(V); });
    if (Bound && !SE.isLoopInvariant(S, &Ctx.L))
      S = SE.getUMinExpr(
          S, SE.getMinusSCEV(
                 SE.getNoopOrZeroExtend(SE.getSCEV(Bound->Right), S->getType()),
                 SE.getOne(S->getType())));
    Address = SE.getAddExpr(Address,
                            SE.getMulExpr(SE.getTruncateOrSignExtend(S, Number),
                                          SE.getConstant(Scale)));
  }
  return Address;
}

/// None unless \p Access is to one place, and orders nothing else.
static std::optional<Span> spanOf(Instruction &Access, const LoopContext &Ctx) {
  std::optional<MemoryLocation> Place = MemoryLocation::getOrNone(&Access);
  if (!Place || !Place->Size.hasValue() || mayTakeTurns(Access))
    return std::nullopt;
  return {{boundedAddress(const_cast<Value *>(Place->Ptr),
                          factsAt(*Access.getParent(), Ctx.DT), Ctx),
           int64_t(Place->Size.getValue()), Access.getParent()}};
}

/// Widens one of \p All so that it holds \p Own, or adds that. Returns its
/// number.
static size_t include(SmallVectorImpl<Span> &All, const Span &Own,
                      const LoopContext &Ctx) {
  constexpr unsigned DistanceBits = 9;
  for (auto [Number, S] : enumerate(All)) {
    std::optional<APInt> Offset =
        S.Start->getType() == Own.Start->getType()
            ? Ctx.SE.computeConstantDifference(Own.Start, S.Start)
            : std::nullopt;
    if (!Offset || !Offset->isSignedIntN(DistanceBits))
      continue;
    int64_t At = Offset->getSExtValue();
    S = {At < 0 ? Own.Start : S.Start,
         std::max(S.Bytes, At + Own.Bytes) - std::min<int64_t>(At, 0),
         Ctx.DT.findNearestCommonDominator(S.At, Own.At)};
    return Number;
  }
  All.push_back(Own);
  return All.size() - 1;
}

bool storesToFixedPlace(const Loop &L, const DominatorTree &DT) {
  return any_of(findFixedRecords(L, DT), std::mem_fn(&FixedRecord::isWritten));
}

/// Whether \p R would leave the loop, if nothing else could touch it.
static bool canLeave(const FixedRecord &R, const LoopContext &Ctx) {
  auto LeavesAlone = [&](const RecordAccess &A) {
    return !A.Index &&
           (isa<LoadInst>(A.I) ||
            Ctx.DT.dominates(A.I->getParent(), Ctx.L.getLoopLatch()));
  };
  return R.isWritten() &&
         (all_of(R.Accesses, LeavesAlone) || isWorthKeeping(R, Ctx.L, Ctx.DT));
}

/// Writes the test of \p A, if it takes no more than are \p Left.
static bool emitTest(Accumulation &A, const Span &Own, size_t &Left,
                     const LoopContext &Ctx) {
  SmallVector<Span, 4> Others;
  for (Instruction *I : A.Operands) {
    std::optional<Span> Other = spanOf(*I, Ctx);
    if (!Other)
      return false;
    if (include(Others, *Other, Ctx); Others.size() > Left)
      return false;
  }
  IRBuilder<> B(Ctx.L.getLoopPreheader()->getTerminator());
  for (const Span &Other : Others) {
    // A range within the same array would often hold the record.
    Value *Apart = Ctx.SE.isLoopInvariant(Other.Start, &Ctx.L) ||
                           Ctx.SE.getPointerBase(Other.Start) !=
                               Ctx.SE.getPointerBase(Own.Start)
                       ? emitApart(Ctx, Other, Own)
                       : nullptr;
    if (!Apart)
      return false;
    A.Test = A.Test ? B.CreateAnd(A.Test, Apart) : Apart;
  }
  Left -= Others.size();
  return A.Test;
}

SmallVector<Accumulation, 0> testAccumulations(const LoopContext &Ctx,
                                               AAResults &AA) {
  if (Ctx.Uniform)
    return {};
  // Records at constant distances, as `y[3 * i]` and `y[3 * i + 1]`, are one.
  SmallVector<Span, 4> Places;
  SmallVector<Accumulation, 0> All, Tested;
  size_t Records = 0;
  for (const FixedRecord &R : findFixedRecords(Ctx.L, Ctx.DT)) {
    if (Records == MaxRecords || !canLeave(R, Ctx))
      continue;
    ++Records;
    const SCEV *Begin = Ctx.SE.getConstant(
        Ctx.SE.getEffectiveSCEVType(R.Base->getType()), R.Begin, true);
    size_t Number = include(Places,
                            {Ctx.SE.getAddExpr(Ctx.SE.getSCEV(R.Base), Begin),
                             R.End - R.Begin, Ctx.L.getHeader()},
                            Ctx);
    All.resize(Places.size());
    All[Number].Sums.insert_range(
        map_range(R.Accesses, std::mem_fn(&RecordAccess::I)));
    All[Number].Operands.insert_range(findConflicts(R, Ctx.L, AA));
  }

  size_t Left = MaxPairs;
  for (auto [A, Own] : zip(All, Places)) {
    A.Operands.set_subtract(A.Sums);
    // One test serves both of two sums.
    for (const Accumulation &Earlier : Tested)
      if (all_of(A.Sums,
                 [&](Instruction *I) { return Earlier.Operands.contains(I); }))
        A.Operands.set_subtract(Earlier.Sums);
    if (emitTest(A, Own, Left, Ctx))
      Tested.push_back(std::move(A));
  }
  return Tested;
}

void markApart(const Accumulation &A, Loop &L) {
  assert(A.Test && "without a test, the accesses may meet");
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  MDBuilder Builder(B.getContext());
  MDNode *Scope = MDNode::get(B.getContext(),
                              Builder.createAnonymousAliasScope(
                                  Builder.createAnonymousAliasScopeDomain()));
  // It holds for one run of the loop: a copy of the loop gets another scope.
  // A loop around this one also holds the fallback, whose stores have no scope.
  // So LLVM cannot take this one to hold between its iterations.
  B.CreateNoAliasScopeDeclaration(Scope);
  for (Instruction *I : A.Sums)
    appendMetadata(*I, LLVMContext::MD_alias_scope, Scope);
  for (Instruction *I : A.Operands)
    appendMetadata(*I, LLVMContext::MD_noalias, Scope);
}

} // namespace ptxforge

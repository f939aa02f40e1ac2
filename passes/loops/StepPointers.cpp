// Addresses are 64 bits wide and a GPU's registers 32, so it is dear to work an
// address out from its index in every iteration. Instead each array gets one
// pointer that steps along with the loop, and each access is at a fixed
// distance from that or from an earlier access. A constant distance is free.
//
// This replaces LLVM's loop strength reduction, which takes longer, and keeps
// more in registers than a GPU can spare.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Scev.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Transforms/Utils/LoopUtils.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {
namespace {

struct Access {
  Use *Pointer;
  const SCEV *Start; ///< The address in the first iteration.
};

/// Accesses to one array, which all advance alike.
class Stream {
public:
  Stream(Loop &L, ScalarEvolution &SE, SCEVExpander &Expander)
      : L(L), SE(SE), Expander(Expander) {}
  void rewrite(ArrayRef<Access> Accesses, const SCEV *Step);

private:
  Value *fixedValue(const SCEV *S) {
    return Expander.expandCodeFor(S, S->getType(),
                                  L.getLoopPreheader()->getTerminator());
  }
  Value *addressOf(const SCEV *Start, IRBuilder<> &B);

  Loop &L;
  ScalarEvolution &SE;
  SCEVExpander &Expander;
  /// The addresses that the loop computes, with their first values.
  SmallVector<std::pair<const SCEV *, Value *>> Anchors;
  SmallPtrSet<const SCEV *, 4> Distances;
};

} // namespace

Value *Stream::addressOf(const SCEV *Start, IRBuilder<> &B) {
  // Best is no distance, then one that is in a register already.
  auto Cost = [&](const auto &Anchor) -> unsigned {
    const SCEV *Distance =
        splitConstant(SE.getMinusSCEV(Start, Anchor.first), SE).second;
    if (Distance->isZero())
      return 0;
    return Distances.contains(Distance) ? 1 : 1 + Distance->getExpressionSize();
  };
  auto [From, Address] = *min_element(
      reverse(Anchors), [&](auto &X, auto &Y) { return Cost(X) < Cost(Y); });
  auto [Offset, Distance] = splitConstant(SE.getMinusSCEV(Start, From), SE);
  if (!Distance->isZero()) {
    Distances.insert(Distance);
    Address = B.CreatePtrAdd(Address, fixedValue(Distance));
    Anchors.emplace_back(SE.getAddExpr(From, Distance), Address);
  }
  return Offset->isZero() ? Address
                          : B.CreatePtrAdd(Address, fixedValue(Offset));
}

void Stream::rewrite(ArrayRef<Access> Accesses, const SCEV *Step) {
  assert(L.getLoopPreheader() && L.getLoopLatch() &&
         SE.isLoopInvariant(Step, &L) &&
         "a pointer needs one start and one fixed step");
  BasicBlock *Header = L.getHeader();
  const SCEV *First = Accesses.front().Start;
  // An iterator has its pointer already.
  auto *Own =
      dyn_cast<PHINode>(getUnderlyingObject(Accesses.front().Pointer->get()));
  const auto *Steps = Own && Own->getParent() == Header
                          ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Own))
                          : nullptr;
  if (Steps && Steps->getLoop() == &L && Steps->getStepRecurrence(SE) == Step &&
      SE.getPointerBase(Steps) == SE.getPointerBase(First))
    Anchors.emplace_back(Steps->getStart(), Own);
  IRBuilder<> B(Header, Header->begin());
  PHINode *New = nullptr;
  if (Anchors.empty()) {
    Value *Start = fixedValue(First);
    New = B.CreatePHI(First->getType(), 2, "pointer");
    New->addIncoming(Start, L.getLoopPreheader());
    New->addIncoming(New, L.getLoopLatch());
    Anchors.emplace_back(First, New);
  }

  B.SetInsertPoint(Header->getFirstInsertionPt());
  for (const Access &A : Accesses)
    A.Pointer->set(addressOf(A.Start, B));
  B.SetInsertPoint(L.getLoopLatch()->getTerminator());
  if (New) {
    New->setIncomingValue(1, addressOf(SE.getAddExpr(First, Step), B));
    SE.forgetValue(New);
  }
}

/// The index \p V, extended to \p Wide. Where C++ promises that `int` does not
/// overflow, the parts can be extended instead, and then step evenly. SCEV
/// cannot assume so, but an access does: it would be undefined otherwise.
static const SCEV *extendParts(Value *V, Type *Wide, ScalarEvolution &SE,
                               unsigned Depth = 6) {
  Value *X = nullptr, *Y = nullptr;
  auto Extend = [&](Value *Part) {
    return extendParts(Part, Wide, SE, Depth - 1);
  };
  if (Depth && match(V, m_NSWAddLike(m_Value(X), m_Value(Y))))
    return SE.getAddExpr(Extend(X), Extend(Y));
  if (Depth && match(V, m_NSWSub(m_Value(X), m_Value(Y))))
    return SE.getMinusSCEV(Extend(X), Extend(Y));
  if (Depth && match(V, m_NSWMul(m_Value(X), m_Value(Y))))
    return SE.getMulExpr(Extend(X), Extend(Y));
  return SE.getSignExtendExpr(SE.getSCEV(V), Wide);
}

/// The address of an access through \p Pointer.
static const SCEV *addressOfAccess(Value *Pointer, const Loop &L,
                                   ScalarEvolution &SE) {
  const SCEV *Address = SE.getSCEV(Pointer);
  auto *Element = dyn_cast<GetElementPtrInst>(Pointer);
  Value *Index = nullptr;
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Address);
      Steps && Steps->getLoop() == &L)
    return Address;
  if (!Element || Element->getNumIndices() != 1 ||
      !match(Element->getOperand(1), m_SExtLike(m_Value(Index))))
    return Address;
  Type *Wide = SE.getEffectiveSCEVType(Pointer->getType());
  if (Element->getOperand(1)->getType() != Wide)
    return Address;
  return SE.getAddExpr(
      SE.getSCEV(Element->getPointerOperand()),
      SE.getMulExpr(extendParts(Index, Wide, SE),
                    SE.getSizeOfExpr(Wide, Element->getSourceElementType())));
}

/// The address of \p I, or else that of the row which it indexes by something
/// uneven, if that would take a multiplication.
static Use *steppingPointer(Instruction &I, const Loop &L,
                            ScalarEvolution &SE) {
  if (!isa<LoadInst, StoreInst, AtomicRMWInst>(I))
    return nullptr;
  Use *Whole = &I.getOperandUse(isa<StoreInst>(I));
  for (Use *Part = Whole;;) {
    const auto *Steps = dyn_cast<SCEVAddRecExpr>(addressOfAccess(*Part, L, SE));
    if (Steps && Steps->getLoop() == &L)
      return Part == Whole || !isa<SCEVConstant>(Steps->getOperand(1))
                 ? Part
                 : nullptr;
    auto *Element = dyn_cast<GetElementPtrInst>(*Part);
    if (!Element || !L.contains(Element))
      return nullptr;
    Part = &Element->getOperandUse(0);
  }
}

/// The accesses of \p L itself that step evenly, by stream, in program order.
static auto findStreams(Loop &L, LoopInfo &Loops, DominatorTree &DT,
                        ScalarEvolution &SE, SCEVExpander &Expander) {
  MapVector<std::pair<const SCEV *, const SCEV *>, SmallVector<Access>> Streams;
  auto CanExpand = [&](const SCEV *S) {
    return Expander.isSafeToExpandAt(S, L.getLoopPreheader()->getTerminator());
  };
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&Loops);
  for (BasicBlock *BB : Blocks) {
    for (Instruction &I : *BB) {
      Use *Pointer =
          Loops.getLoopFor(BB) == &L ? steppingPointer(I, L, SE) : nullptr;
      const auto *Address =
          Pointer ? dyn_cast<SCEVAddRecExpr>(addressOfAccess(*Pointer, L, SE))
                  : nullptr;
      if (!Address || Address->getLoop() != &L || !Address->isAffine() ||
          !all_of(Address->operands(), CanExpand))
        continue;
      // The address of an access that is skipped may be undefined, so no other
      // is worked out from it.
      const SCEV *Base = DT.dominates(BB, L.getLoopLatch())
                             ? SE.getPointerBase(Address)
                             : splitConstant(Address, SE).second;
      Streams[{Base, Address->getOperand(1)}].push_back(
          {Pointer, Address->getStart()});
    }
  }
  return Streams;
}

bool stepPointers(Function &F, FunctionAnalysisManager &FAM) {
  // Each stream takes two registers, and each access is compared with the rest.
  constexpr size_t MaxStreams = 12, MaxAccesses = 256;
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto All = Loops.getLoopsInPreorder();
  if (All.empty())
    return false;
  hideDivisions(F, Loops, DT);
  SE.forgetAllLoops();
  for (Loop *L : All)
    if (!L->getLoopPreheader())
      InsertPreheaderForLoop(L, &DT, &Loops, nullptr, /*PreserveLCSSA=*/false);
  for (Loop *L : reverse(All)) {
    // A check on an index keeps the index alive, and pointers would add to it.
    if (!L->getLoopPreheader() || !L->getLoopLatch() || isFallback(L) ||
        checksCounter(*L, SE))
      continue;
    SCEVExpander Expander(SE, "step", /*PreserveLCSSA=*/false);
    Expander.disableCanonicalMode();
    auto Streams = findStreams(*L, Loops, DT, SE, Expander);
    for (auto &[Key, Accesses] : Streams)
      if (Streams.size() <= MaxStreams && Accesses.size() <= MaxAccesses)
        Stream(*L, SE, Expander).rewrite(Accesses, Key.second);
  }
  return true;
}

} // namespace ptxforge

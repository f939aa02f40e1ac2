// Each value is a constant, or one that is not known plus a constant. Where a
// branch cannot be decided both arms are run, and their values compared.

#include "passes/loops/DryRun.h"
#include "passes/utils/Checks.h"
#include "llvm/Analysis/InstructionSimplify.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Symbol {
  /// What the constant is added to, if anything, and when that was made.
  const Value *Base = nullptr;
  unsigned Time = 0;
  int64_t Offset = 0;

  bool sharesBase(const Symbol &Other) const {
    return Base == Other.Base && Time == Other.Time;
  }
  bool operator==(const Symbol &) const = default;
};

class Runner {
public:
  Runner(Loop &L, const LoopInfo &Loops);
  /// Returns whether any branch was decided, and all loops within ended.
  bool runTrip();
  Symbol symbolOf(const Value *V) const;
  bool goesRound() const {
    return Taken.contains({L.getLoopLatch(), L.getHeader()});
  }

  DryRun Done;

private:
  std::optional<Symbol> merge(const PHINode &Phi) const;
  std::optional<Symbol> compare(const ICmpInst &Compare) const;
  std::optional<Symbol> evaluate(Instruction &I) const;
  bool branch(BasicBlock &BB);
  void goBack(BasicBlock &From, BasicBlock &Header);

  const Loop &L;
  const LoopInfo &Loops;
  /// In reverse post-order.
  SmallVector<BasicBlock *> Blocks;
  /// How many times a header has been entered.
  unsigned Clock = 0;
  DenseMap<const Value *, Symbol> Known;
  DenseSet<std::pair<const BasicBlock *, const BasicBlock *>> Taken;
};

} // namespace

static Symbol plus(Symbol S, uint64_t Offset) {
  S.Offset = int64_t(S.Offset + Offset);
  return S;
}

/// \p I as a value plus a constant, if the operands are what \p Of says.
static std::optional<Symbol> asSum(const Value &V,
                                   function_ref<Symbol(const Value *)> Of) {
  const auto *I = dyn_cast<Instruction>(&V);
  if (isa_and_present<PtrToIntInst, FreezeInst>(I))
    return Of(I->getOperand(0));
  if (const auto *Address = dyn_cast_or_null<GetElementPtrInst>(I)) {
    Symbol Index = Of(I->getOperand(I->getNumOperands() - 1));
    if (Address->getNumIndices() != 1 || Index.Base)
      return std::nullopt;
    return plus(Of(I->getOperand(0)),
                uint64_t(Index.Offset) * I->getDataLayout().getTypeAllocSize(
                                             Address->getSourceElementType()));
  }
  const auto *Or = dyn_cast_or_null<PossiblyDisjointInst>(I);
  if (!I || (I->getOpcode() != Instruction::Add && !(Or && Or->isDisjoint())) ||
      Of(I->getOperand(1)).Base)
    return std::nullopt;
  return plus(Of(I->getOperand(0)), Of(I->getOperand(1)).Offset);
}

/// Of a value from outside the loop.
static Symbol fixedSymbol(const Value *V, unsigned Depth = 4) {
  if (const auto *Number = dyn_cast<ConstantInt>(V);
      Number && Number->getBitWidth() <= 64)
    return {.Offset = Number->getSExtValue()};
  if (isa<ConstantPointerNull>(V))
    return {};
  auto Of = [&](const Value *Part) { return fixedSymbol(Part, Depth - 1); };
  return (Depth ? asSum(*V, Of) : std::nullopt).value_or(Symbol{V});
}

Symbol Runner::symbolOf(const Value *V) const {
  auto Found = Known.find(V);
  return Found == Known.end() ? fixedSymbol(V) : Found->second;
}

std::optional<Symbol> Runner::merge(const PHINode &Phi) const {
  std::optional<Symbol> All;
  for (auto [V, From] : zip(Phi.incoming_values(), Phi.blocks())) {
    if (!Taken.contains({From, Phi.getParent()}))
      continue;
    if (All && All != symbolOf(V))
      return std::nullopt;
    All = symbolOf(V);
  }
  return All;
}

std::optional<Symbol> Runner::compare(const ICmpInst &Compare) const {
  Symbol Left = symbolOf(Compare.getOperand(0)),
         Right = symbolOf(Compare.getOperand(1));
  auto Answer = [](bool Holds) { return Symbol{.Offset = -int64_t(Holds)}; };
  if (Left.sharesBase(Right))
    return Answer(ICmpInst::compare(
        APInt(64, Left.Offset), APInt(64, Right.Offset),
        Left.Base ? Compare.getSignedPredicate() : Compare.getPredicate()));
  if (Compare.isEquality() && isa<ConstantPointerNull>(Compare.getOperand(1)) &&
      Left.Base && !isa<PHINode, SelectInst, LoadInst>(Left.Base))
    return Answer(Compare.getPredicate() == CmpInst::ICMP_NE);
  return std::nullopt;
}

std::optional<Symbol> Runner::evaluate(Instruction &I) const {
  if (const auto *Phi = dyn_cast<PHINode>(&I))
    return merge(*Phi);
  if (const auto *Compare = dyn_cast<ICmpInst>(&I))
    return compare(*Compare);
  if (!I.getType()->isIntOrPtrTy() || I.mayReadOrWriteMemory())
    return std::nullopt;
  if (isa<SelectInst>(I))
    if (Symbol Condition = symbolOf(I.getOperand(0)); !Condition.Base)
      return symbolOf(I.getOperand(Condition.Offset ? 1 : 2));
  if (I.getOpcode() == Instruction::Sub)
    if (Symbol Left = symbolOf(I.getOperand(0)),
        Right = symbolOf(I.getOperand(1));
        Left.Base && Left.sharesBase(Right))
      return plus({.Offset = Left.Offset}, -uint64_t(Right.Offset));

  SmallVector<Value *> Operands;
  for (Value *V : I.operands()) {
    Symbol S = symbolOf(V);
    Operands.push_back(
        S.Base || !V->getType()->isIntegerTy()
            ? V
            : ConstantInt::get(
                  V->getContext(),
                  APInt(64, S.Offset)
                      .sextOrTrunc(V->getType()->getIntegerBitWidth())));
  }
  if (auto *Number = dyn_cast_or_null<ConstantInt>(
          simplifyInstructionWithOperands(&I, Operands, I.getDataLayout())))
    return fixedSymbol(Number);
  return asSum(I, [&](const Value *V) { return symbolOf(V); });
}

bool Runner::branch(BasicBlock &BB) {
  Instruction &End = *BB.getTerminator();
  if (std::optional<Check> C = findCheck(BB)) {
    Taken.insert({&BB, C->passed()});
    return false;
  }
  const BasicBlock *Only = nullptr;
  if (End.getNumSuccessors() > 1 && isa<BranchInst, SwitchInst>(End))
    if (Symbol On = symbolOf(End.getOperand(0)); !On.Base) {
      auto *Switch = dyn_cast<SwitchInst>(&End);
      Only =
          Switch ? Switch->getDefaultDest() : End.getSuccessor(On.Offset == 0);
      if (Switch)
        for (auto Case : Switch->cases())
          if (fixedSymbol(Case.getCaseValue()) == On)
            Only = Case.getCaseSuccessor();
    }
  for (const BasicBlock *Next : successors(&BB))
    if (!Only || Next == Only)
      Taken.insert({&BB, Next});
  return Only;
}

Runner::Runner(Loop &L, const LoopInfo &Loops) : L(L), Loops(Loops) {
  LoopBlocksRPO Order(&L);
  Order.perform(&Loops);
  append_range(Blocks, Order);
}

/// Forgets any other way that is open, which is one more guess.
void Runner::goBack(BasicBlock &From, BasicBlock &Header) {
  SmallVector<std::pair<const Value *, Symbol>> Entering;
  for (PHINode &Phi : Header.phis())
    Entering.emplace_back(&Phi, symbolOf(Phi.getIncomingValueForBlock(&From)));
  for (auto [Phi, S] : Entering)
    Known[Phi] = S;
  Taken.clear();
  ++Clock;
}

bool Runner::runTrip() {
  constexpr unsigned MaxInnerTrips = 3;
  BasicBlock *Entered = L.getHeader();
  goBack(Done.Trips++ ? *L.getLoopLatch() : *L.getLoopPredecessor(), *Entered);
  bool Decided = false;
  unsigned InnerTrips = 1;
  for (auto *Next = Blocks.begin(); Next != Blocks.end();) {
    BasicBlock *BB = *Next++;
    if (BB != Entered && none_of(predecessors(BB), [&](BasicBlock *Above) {
          return Taken.contains({Above, BB});
        }))
      continue;
    for (Instruction &I : drop_end(*BB)) {
      if ((BB == Entered && isa<PHINode>(I)) || isAssumeLikeIntrinsic(&I))
        continue;
      std::optional<Symbol> S = evaluate(I);
      Done.Size += !S && !isa<PHINode, GetElementPtrInst>(I);
      Known[&I] = S.value_or(Symbol{&I, Clock});
    }
    Decided |= branch(*BB);
    BasicBlock *Header = Loops.getLoopFor(BB)->getHeader();
    if (Header == L.getHeader() || !Taken.contains({BB, Header}))
      continue;
    if (++InnerTrips > MaxInnerTrips)
      return false;
    goBack(*BB, *(Entered = Header));
    Next = find(Blocks, Header);
  }
  Done.InnerTrips = std::max(Done.InnerTrips, InnerTrips);
  return Decided;
}

std::optional<DryRun> runDry(Loop &L, const LoopInfo &Loops,
                             unsigned MaxTrips) {
  if (!L.getLoopLatch() || !L.getLoopPredecessor())
    return std::nullopt;
  for (Runner R(L, Loops); R.Done.Trips < MaxTrips && R.runTrip();)
    if (!R.goesRound())
      return R.Done;
  return std::nullopt;
}

bool isSetInFirstTrip(PHINode &Phi, Loop &L, const LoopInfo &Loops) {
  Runner R(L, Loops);
  return L.getLoopPredecessor() && R.runTrip() && R.goesRound() &&
         !R.symbolOf(Phi.getIncomingValueForBlock(L.getLoopLatch())).Base;
}

} // namespace ptxforge

// Interval arithmetic from the tested values on. It trusts no flag and no
// branch, so the ranges hold wherever an instruction is moved to.

#include "passes/loops/SmallIndices.h"
#include "passes/loops/Narrowing.h"
#include "passes/loops/ValueRanges.h"
#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Support/KnownBits.h"

using namespace llvm;

namespace ptxforge {
namespace {

class Finder {
public:
  Finder(SmallIndices &Found, FunctionAnalysisManager &FAM, Function &F)
      : Found(Found), FAM(FAM), DT(FAM.getResult<DominatorTreeAnalysis>(F)),
        Loops(FAM.getResult<LoopAnalysis>(F)) {}
  void run();

private:
  bool isAfterStart(const Value *V) const;
  void findUsualWay();
  void findIndices();
  bool isAvailable(Value *V);
  bool assume(Value *V);
  void assumeProduct(Instruction &I);
  ConstantRange rangeOf(Value *V);
  ConstantRange resultOf(Instruction &I);
  bool findNeighbour(GetElementPtrInst &Address);
  void visit(Instruction &I);

  SmallIndices &Found;
  FunctionAnalysisManager &FAM;
  const DominatorTree &DT;
  const LoopInfo &Loops;
  /// Those that may follow the start, from its own on, in reverse post-order.
  SmallVector<BasicBlock *> Blocks;
  SmallPtrSet<const BasicBlock *, 16> Usual;
  /// What indices are made of or compared with, and how many bits each may
  /// have.
  DenseMap<Value *, unsigned> Indices;
  DenseMap<Value *, bool> Available;
  DenseMap<Value *, ConstantRange> Ranges;
  /// By array, element and index without its constant: an address, and that.
  DenseMap<std::tuple<Value *, Type *, const SCEV *>,
           std::pair<GetElementPtrInst *, int64_t>>
      Addresses;
};

} // namespace

static ConstantRange below(unsigned Bits) {
  return ConstantRange::getFull(Bits).zeroExtend(64);
}

static bool fitsWord(const ConstantRange &Range) {
  return signedWords().contains(Range) || unsignedWords().contains(Range);
}

/// Whether \p I is small only if its operands are. A mask, a quotient or a
/// remainder makes an index of anything, and so does a product of two words.
static bool combinesTerms(const Instruction &I) {
  if (I.getOpcode() == Instruction::Mul)
    return !all_of(I.operand_values(), IsaPred<ZExtInst, SExtInst>);
  return isa<MinMaxIntrinsic>(I) || intrinsicOf(I) == Intrinsic::abs ||
         intrinsicOf(I) == Intrinsic::usub_sat ||
         (ignoresHighBits(I) && I.getOpcode() != Instruction::And);
}

/// Whether \p I may be far larger than its largest operand.
static bool mayGrow(const Instruction &I) {
  return isa<BinaryOperator>(I) &&
         (I.getOpcode() != Instruction::Add || !isa<Constant>(I.getOperand(1)));
}

bool Finder::isAfterStart(const Value *V) const {
  const auto *I = dyn_cast<Instruction>(V);
  return I && (I->getParent() == Found.Start->getParent()
                   ? !I->comesBefore(Found.Start)
                   : DT.dominates(Found.Start->getParent(), I->getParent()));
}

void Finder::findUsualWay() {
  Usual.insert(Found.Start->getParent());
  for (BasicBlock *BB : Blocks) {
    if (!Usual.contains(BB))
      continue;
    BasicBlock *Likely = likelySuccessor(*BB);
    for (BasicBlock *Next : successors(BB))
      if ((!Likely || Next == Likely) && !isDeadEnd(*Next) &&
          !Loops.getLoopFor(Next))
        Usual.insert(Next);
  }
}

void Finder::findIndices() {
  SmallVector<Value *> Work;
  auto Add = [&](Value *V, unsigned Bits) {
    if (!isWide(V) || isa<Constant>(V))
      return;
    if (Bits < Indices.lookup_or(V, UINT_MAX)) {
      Indices[V] = Bits;
      Work.push_back(V);
    }
  };
  for (BasicBlock *BB : Blocks)
    for (Instruction &I : *BB)
      if (isa<GetElementPtrInst>(I) && Usual.contains(BB) && isAfterStart(&I))
        for (Value *Index : I.operands())
          Add(Index, ProductBits);
  while (!Work.empty()) {
    Value *V = Work.pop_back_val();
    if (isAfterStart(V) && combinesTerms(*cast<Instruction>(V)))
      for (Value *Term : cast<Instruction>(V)->operands())
        Add(Term, mayGrow(*cast<Instruction>(V)) ? TermBits : Indices[V]);
    for (User *U : V->users())
      if (isa<ICmpInst>(U) && isAfterStart(U) &&
          Usual.contains(cast<Instruction>(U)->getParent()))
        for (Value *Other : U->operands())
          Add(Other, ProductBits);
  }
}

/// Whether \p V can be had at the start.
bool Finder::isAvailable(Value *V) {
  if (!isAfterStart(V))
    return true;
  if (auto Known = Available.find(V); Known != Available.end())
    return Known->second;
  auto *I = cast<Instruction>(V);
  // An address may yet be made of its neighbour.
  bool Moves = !isa<PHINode, GetElementPtrInst>(I) && !I->mayReadFromMemory() &&
               isSafeToSpeculativelyExecute(I);
  if (!Moves && !isa<PHINode>(I) &&
      (!Found.Obstacle || DT.dominates(Found.Obstacle, I)))
    Found.Obstacle = I;
  Moves = Moves && all_of(I->operand_values(),
                          [&](Value *Operand) { return isAvailable(Operand); });
  return Available[V] = Moves;
}

/// Has \p V tested, if that would tell something.
bool Finder::assume(Value *V) {
  unsigned Bits = Indices.lookup(V);
  ConstantRange &Range = Ranges.find(V)->second;
  if (!Bits || Range.getMinSignedBits() <= Bits + 1 || !isAvailable(V))
    return false;
  Range = below(Bits);
  Found.Tested[V] = Bits;
  --Found.Saved;
  return true;
}

void Finder::assumeProduct(Instruction &I) {
  if (!is_contained({Instruction::Mul, Instruction::Shl}, I.getOpcode()) ||
      !Indices.contains(&I) ||
      rangeOf(&I).getMinSignedBits() <= ProductBits + 1)
    return;
  Value *Left = I.getOperand(0), *Right = I.getOperand(1);
  if (I.isShift()) {
    auto *Count = dyn_cast<ConstantInt>(Right);
    if (!Count || Count->uge(ProductBits))
      return;
    Right = ConstantInt::get(I.getType(), 1U << Count->getZExtValue());
  }
  if (!fitsWord(rangeOf(Left)) || !fitsWord(rangeOf(Right)) || !isAvailable(&I))
    return;
  // A size is the factor that several products share.
  if (!isa<Constant>(Right) && !Found.Products.contains(Right) &&
      (Found.Products.contains(Left) ||
       Left->getNumUses() > Right->getNumUses()))
    std::swap(Left, Right);
  Found.Saved -= Found.Products.contains(Right) ? 1 : 2;
  Found.Products[Right].insert(Left);
  Ranges.find(&I)->second = below(ProductBits);
}

ConstantRange Finder::rangeOf(Value *V) {
  if (!Ranges.contains(V)) {
    ConstantRange Range = ConstantRange::fromKnownBits(
        computeKnownBits(V, Found.Start->getDataLayout()), /*IsSigned=*/false);
    if (auto *Extended = dyn_cast<SExtInst>(V))
      Range = Range.intersectWith(
          ConstantRange::getFull(Extended->getSrcTy()->getIntegerBitWidth())
              .signExtend(64));
    Ranges.try_emplace(V, Range);
    assume(V);
  }
  return Ranges.find(V)->second;
}

ConstantRange Finder::resultOf(Instruction &I) {
  SmallVector<ConstantRange, 2> Operands;
  for (Value *V : I.operands())
    if (isWide(V))
      Operands.push_back(rangeOf(V));
  if (auto *Operation = dyn_cast<BinaryOperator>(&I))
    return Operands[0].binaryOp(Operation->getOpcode(), Operands[1]);
  if (intrinsicOf(I) == Intrinsic::abs)
    return Operands[0].abs();
  if (isa<IntrinsicInst>(I))
    return ConstantRange::intrinsic(intrinsicOf(I), Operands);
  ConstantRange All = ConstantRange::getEmpty(64);
  for (const ConstantRange &One : Operands)
    All = All.unionWith(One, ConstantRange::Signed);
  return All;
}

/// ptxas finds these itself, but only in 64 bits.
bool Finder::findNeighbour(GetElementPtrInst &Address) {
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(*Address.getFunction());
  const SCEV *Index = SE.getSCEV(Address.getOperand(1));
  const auto *Sum = dyn_cast<SCEVAddExpr>(Index);
  const auto *Part = Sum ? dyn_cast<SCEVConstant>(Sum->getOperand(0)) : nullptr;
  int64_t Offset = 0;
  if (Part && Part->getAPInt().isSignedIntN(16)) {
    Offset = Part->getAPInt().getSExtValue();
    Index = SE.getMinusSCEV(Index, Part);
  }
  auto &Earlier = Addresses[{Address.getPointerOperand(),
                             Address.getSourceElementType(), Index}];
  // Until it is used, the earlier one may be poison.
  if (!Earlier.first || none_of(Earlier.first->users(), [&](User *U) {
        return getLoadStorePointerOperand(U) == Earlier.first &&
               DT.dominates(cast<Instruction>(U), &Address);
      })) {
    Earlier = {&Address, Offset};
    return false;
  }
  Found.Neighbours.push_back(
      {&Address, Earlier.first, Offset - Earlier.second});
  return true;
}

void Finder::visit(Instruction &I) {
  // A call, or a copy that becomes a loop.
  constexpr int CostOfCall = 100;
  int Weight = Usual.contains(I.getParent());
  if (isa<MemIntrinsic>(I) || (isa<CallBase>(I) && !isa<IntrinsicInst>(I)))
    Found.Size += Weight * CostOfCall;
  else if (!isa<PHINode, CastInst, ExtractValueInst>(I))
    Found.Size += Weight;

  if (auto *Address = dyn_cast<GetElementPtrInst>(&I)) {
    Value *Index = I.getOperand(I.getNumOperands() - 1);
    if (Indices.contains(Index) && !isa<CastInst>(Index) &&
        fitsWord(rangeOf(Index)) &&
        (Address->getNumIndices() != 1 || !findNeighbour(*Address)))
      Found.Saved += Weight;
    return;
  }
  if (isWide(&I) && (isa<BinaryOperator>(I) || combinesTerms(I))) {
    Ranges.insert_or_assign(&I, resultOf(I));
    if (combinesTerms(I))
      assumeProduct(I);
    else if (assume(&I))
      return;
  } else if (!isa<ICmpInst, UIToFPInst>(I)) {
    return;
  }
  auto RangeOf = [&](Value *V) { return rangeOf(V); };
  if (bool IsSigned = fitsIn(signedWords(), I, RangeOf);
      IsSigned || fitsIn(unsignedWords(), I, RangeOf)) {
    Found.Fitting.emplace_back(&I, IsSigned);
    Found.Saved += Weight * savedByNarrowing(I);
    Found.Size += Weight * savedByNarrowing(I);
  }
}

void Finder::run() {
  append_range(Blocks, ReversePostOrderTraversal<BasicBlock *>(
                           Found.Start->getParent()));
  findUsualWay();
  findIndices();
  for (BasicBlock *BB : Blocks)
    for (Instruction &I : *BB)
      if (isAfterStart(&I) && !Loops.getLoopFor(BB))
        visit(I);
}

SmallIndices findSmallIndices(Instruction &Start,
                              FunctionAnalysisManager &FAM) {
  SmallIndices Found;
  Found.Start = &Start;
  Finder(Found, FAM, *Start.getFunction()).run();
  return Found;
}

} // namespace ptxforge

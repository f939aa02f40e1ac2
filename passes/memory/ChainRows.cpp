// An unrolled loop over `x[k * n + i]` works each address out from its index.
// The indices of several arrays are the same values, so they all stay in
// registers from their first check to their last use. Instead each address of
// such a row is made of the one before it, and so is each index that is
// checked.
//
// Addresses that lie a constant apart are made of the first. The backend would
// do that, but too late for the passes that look for neighbours.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/Scev.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct Link {
  /// Of an address with a variable index, or of an index.
  Use *Where;
  /// From here on it is known to be no poison.
  Instruction *Proof;

  Instruction *user() const { return cast<Instruction>(Where->getUser()); }
};
} // namespace

/// The use of the address that \p Access is at a constant distance from.
static Use &variablePart(Instruction &Access) {
  Use *U = &Access.getOperandUse(isa<StoreInst>(Access));
  for (GetElementPtrInst *Step = nullptr;
       (Step = dyn_cast<GetElementPtrInst>(U)) &&
       Step->hasAllConstantIndices();)
    U = &Step->getOperandUse(0);
  return *U;
}

/// In their order, the loads of each array, its stores, and the checks against
/// each length.
static auto findLinks(Function &F) {
  MapVector<std::pair<Value *, unsigned>, SmallVector<Link, 0>> Lists;
  for (BasicBlock *BB : ReversePostOrderTraversal<Function *>(&F)) {
    for (Instruction &I : make_filter_range(*BB, IsaPred<LoadInst, StoreInst>))
      if (Use &U = variablePart(I); isa<GetElementPtrInst>(U))
        Lists[{cast<User>(U)->getOperand(0), I.getOpcode()}].push_back(
            {&U, &I});
    std::optional<Check> C = findCheck(*BB);
    if (!C || !C->passed()->getSinglePredecessor())
      continue;
    for (Value *Term : C->Terms)
      if (std::optional<Comparison> Form = asLess(Term, C->PassesOn);
          Form && isa<ICmpInst>(Term) &&
          Form->Left->getType()->isIntegerTy(64)) {
        auto &Compare = *cast<ICmpInst>(Term);
        Lists[{Form->Right, Instruction::ICmp}].push_back(
            {&Compare.getOperandUse(Compare.getOperand(0) != Form->Left),
             &C->passed()->front()});
      }
  }
  return Lists;
}

/// How far \p To lies from \p From, if it can be made of that.
static const SCEV *strideOf(const Link &From, const Link &To,
                            ScalarEvolution &SE, const DominatorTree &DT) {
  const SCEV *Stride =
      SE.getMinusSCEV(SE.getSCEV(*To.Where), SE.getSCEV(*From.Where));
  return !isa<SCEVCouldNotCompute>(Stride) &&
                 (Stride->isZero() || !isa<SCEVConstant>(Stride)) &&
                 !SE.containsAddRecurrence(Stride) && !divides(Stride) &&
                 (From.Proof == To.user() ||
                  DT.dominates(From.Proof, To.user()))
             ? Stride
             : nullptr;
}

bool shareBases(Function &F, FunctionAnalysisManager &FAM) {
  constexpr size_t FewestSharing = 4;
  bool Changed = false;
  for (auto &[Key, Links] : findLinks(F)) {
    if (Links.size() < FewestSharing || Key.second == Instruction::ICmp)
      continue;
    auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
    auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
    // By their variable part, the addresses that others are made of.
    DenseMap<const SCEV *, std::pair<Link, const SCEV *>> Bases;
    for (const Link &To : Links) {
      auto [Constant, Rest] = splitConstant(SE.getSCEV(*To.Where), SE);
      auto [Base, IsNew] = Bases.try_emplace(Rest, To, Constant);
      auto &[From, Offset] = Base->second;
      if (IsNew || *From.Where == *To.Where)
        continue;
      if (!DT.dominates(From.Proof, To.user())) {
        Base->second = {To, Constant};
        continue;
      }
      *To.Where = IRBuilder<>(To.user()).CreatePtrAdd(
          *From.Where,
          cast<SCEVConstant>(SE.getMinusSCEV(Constant, Offset))->getValue());
      Changed = true;
    }
  }
  return Changed;
}

bool chainRows(Function &F, FunctionAnalysisManager &FAM) {
  constexpr size_t ShortestRow = 8;
  // Each link, with the one before it and what lies between, if anything.
  SmallVector<std::tuple<Link, Link, Value *>> Chained;
  for (auto &[Key, Links] : findLinks(F)) {
    if (Links.size() < ShortestRow)
      continue;
    auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
    auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
    SmallVector<const SCEV *> Strides;
    for (auto [From, To] : zip(Links, drop_begin(Links)))
      Strides.push_back(strideOf(From, To, SE, DT));
    for (size_t First = 0, End = 0; First < Strides.size(); First = End) {
      const SCEV *Stride = Strides[First];
      End = First + 1;
      if (!Stride || Stride->isZero())
        continue;
      // The fields of a record share its address.
      size_t Count = 2;
      for (; End < Strides.size() && Strides[End] &&
             (Strides[End] == Stride || Strides[End]->isZero());
           ++End)
        Count += Strides[End] == Stride;
      SCEVExpander Expander(SE, "stride");
      Instruction *Second = Links[First + 1].user();
      if (Count < ShortestRow || !Expander.isSafeToExpandAt(Stride, Second))
        continue;
      Value *Step = Expander.expandCodeFor(Stride, nullptr, Second);
      for (size_t At : seq(First, End))
        Chained.emplace_back(Links[At + 1], Links[At],
                             Strides[At] == Stride ? Step : nullptr);
    }
  }
  for (auto &[To, From, Step] : Chained) {
    IRBuilder<> B(To.user());
    Value *Before = *From.Where;
    *To.Where = !Step ? Before
                : Before->getType()->isPointerTy()
                    ? B.CreatePtrAdd(Before, Step)
                    : B.CreateAdd(Before, Step);
  }
  return !Chained.empty();
}

} // namespace ptxforge

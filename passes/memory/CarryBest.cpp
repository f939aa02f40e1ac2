// A search for the best element carries its place, a reference or an index, and
// reads through that in each iteration. So each load waits for the last. But
// every place that it takes has been read, and checked. The loop carries the
// value too, and checks only the place that it starts with.

#include "passes/Passes.h"
#include "passes/memory/Clobbers.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/MustExecute.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// A value that each iteration either keeps, or replaces.
struct Best {
  Loop &L;
  PHINode &Place;
  /// The selects and phis that decide, each after those that it uses.
  SmallSetVector<Instruction *, 4> Choices;
  /// Their operands that bring a new value.
  SmallVector<Use *, 2> Offers;
  bool MayStay = false;

  Value *first() const {
    return Place.getIncomingValueForBlock(L.getLoopPredecessor());
  }
  Use &next() const {
    return Place.getOperandUse(Place.getBasicBlockIndex(L.getLoopLatch()));
  }
};

} // namespace

static User::op_range alternativesOf(Instruction &Choice) {
  return drop_begin(Choice.operands(), isa<SelectInst>(Choice));
}

static void followChoices(Use &U, Best &B, const LoopInfo &Loops,
                          unsigned Depth = 3) {
  auto *I = dyn_cast<Instruction>(U);
  if (I == &B.Place) {
    B.MayStay = true;
  } else if (!Depth || !isa_and_nonnull<SelectInst, PHINode>(I) ||
             Loops.getLoopFor(I->getParent()) != &B.L ||
             (isa<PHINode>(I) && I->getParent() == B.L.getHeader())) {
    B.Offers.push_back(&U);
  } else if (!B.Choices.contains(I)) {
    for (Use &Alternative : alternativesOf(*I))
      followChoices(Alternative, B, Loops, Depth - 1);
    B.Choices.insert(I);
  }
}

/// \p V, as it would be with \p Offer for the best.
static const SCEV *withOffer(Value *V, Value *Offer, const Best &B,
                             ScalarEvolution &SE) {
  ValueToSCEVMapTy Instead = {{&B.Place, SE.getSCEV(Offer)}};
  return SCEVParameterRewriter::rewrite(SE.getSCEV(V), SE, Instead);
}

/// The casts and offsets that make \p V of the best alone, last first.
static std::optional<SmallVector<Use *>> stepsFromBest(Value *V,
                                                       const Best &B) {
  SmallVector<Use *> Steps;
  for (; V != &B.Place; V = *Steps.back()) {
    if (!isa<GetElementPtrInst, ZExtInst, SExtInst>(V))
      return std::nullopt;
    Steps.push_back(
        find_singleton<Use>(cast<User>(V)->operands(), [&](Use &U, bool) {
          return B.L.isLoopInvariant(U) ? nullptr : &U;
        }));
    if (!Steps.back())
      return std::nullopt;
  }
  return Steps;
}

static Instruction *addBeforeLoop(Instruction *I, const Loop &L) {
  I->insertBefore(L.getLoopPreheader()->getTerminator()->getIterator());
  return I;
}

/// What \p Steps give in the first iteration.
static Value *emitFirst(ArrayRef<Use *> Steps, const Best &B) {
  Value *V = B.first();
  for (Use *Step : reverse(Steps)) {
    Instruction *Copy = cast<Instruction>(Step->getUser())->clone();
    Copy->setOperand(Step->getOperandNo(), V);
    V = addBeforeLoop(Copy, B.L);
  }
  return V;
}

/// A check that each iteration makes fails in the first, or never.
static bool checkOnlyFirst(BasicBlock &BB, const Best &B, ScalarEvolution &SE) {
  std::optional<Check> C = findCheck(BB);
  if (!C)
    return false;
  bool Changed = false;
  for (Value *Term : C->Terms) {
    std::optional<Comparison> Form = asLess(Term, C->PassesOn);
    auto Steps = Form && isa<ICmpInst>(Term) && Term->hasOneUse() &&
                         B.L.isLoopInvariant(Form->Right)
                     ? stepsFromBest(Form->Left, B)
                     : std::nullopt;
    if (!Steps || !all_of(B.Offers, [&](Use *Offer) {
          return SE.isKnownPredicateAt(
              Form->Predicate, withOffer(Form->Left, *Offer, B, SE),
              SE.getSCEV(Form->Right), placeOf(*Offer));
        }))
      continue;
    cast<User>(Term)->replaceUsesOfWith(Form->Left, emitFirst(*Steps, B));
    SE.forgetLoop(&B.L);
    Changed = true;
  }
  return Changed;
}

/// For each offer, the load that has given what \p Read would.
static SmallDenseMap<Use *, Value *> findOffered(LoadInst &Read, const Best &B,
                                                 ArrayRef<LoadInst *> Loads,
                                                 FunctionAnalysisManager &FAM) {
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(*Read.getFunction());
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(*Read.getFunction());
  SmallDenseMap<Use *, Value *> Offered;
  for (Use *Offer : B.Offers) {
    const SCEV *Address = withOffer(Read.getPointerOperand(), *Offer, B, SE);
    const auto *Found = find_if(Loads, [&](LoadInst *Other) {
      return Other->getType() == Read.getType() &&
             SE.getSCEV(Other->getPointerOperand()) == Address &&
             DT.dominates(Other, *Offer);
    });
    if (Found == Loads.end())
      return SmallDenseMap<Use *, Value *>();
    Offered[Offer] = *Found;
  }
  return Offered;
}

/// A phi that always holds what \p Read would give, or null.
static PHINode *carry(LoadInst &Read, const Best &B, ArrayRef<LoadInst *> Loads,
                      FunctionAnalysisManager &FAM) {
  Function &F = *Read.getFunction();
  auto Steps = stepsFromBest(Read.getPointerOperand(), B);
  if (!Steps)
    return nullptr;
  SimpleLoopSafetyInfo Safety;
  Safety.computeLoopSafetyInfo(&B.L);
  auto Offered = findOffered(Read, B, Loads, FAM);
  if (Offered.empty() ||
      !readsTheSameAt(Read, *B.L.getLoopPreheader()->getTerminator(), FAM) ||
      !Safety.isGuaranteedToExecute(
          Read, &FAM.getResult<DominatorTreeAnalysis>(F), &B.L))
    return nullptr;

  for (Value *Other : make_second_range(Offered))
    combineMetadataForCSE(cast<LoadInst>(Other), &Read, /*DoesKMove=*/false);
  PHINode *Kept =
      PHINode::Create(Read.getType(), 2, "best", B.Place.getIterator());
  SmallDenseMap<Value *, Value *> Chosen = {{&B.Place, Kept}};
  for (Instruction *Choice : B.Choices) {
    Instruction *Copy = Choice->clone();
    Copy->mutateType(Read.getType());
    for (Use &U : alternativesOf(*Choice))
      Copy->setOperand(U.getOperandNo(),
                       Offered.lookup_or(&U, Chosen.lookup(U)));
    Copy->insertBefore(Choice->getIterator());
    Chosen[Choice] = Copy;
  }
  Value *Start = emitFirst(*Steps, B);
  Instruction *First = addBeforeLoop(Read.clone(), B.L);
  First->setOperand(0, Start);
  First->dropUnknownNonDebugMetadata();
  Kept->addIncoming(First, B.L.getLoopPreheader());
  Kept->addIncoming(Chosen.lookup(B.next()), B.L.getLoopLatch());
  return Kept;
}

bool carryBest(Function &F, FunctionAnalysisManager &FAM) {
  // Each read through the best is compared with each other load.
  constexpr size_t MaxLoads = 64;
  LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  SmallVector<std::pair<Instruction *, Value *>> Carried;
  bool Changed = false;
  for (Loop *L : Loops.getLoopsInPreorder()) {
    if (!L->getLoopPreheader() || !L->getLoopLatch() || isFallback(L))
      continue;
    for (PHINode &Place : L->getHeader()->phis()) {
      Best B{*L, Place, {}, {}};
      followChoices(B.next(), B, Loops);
      if (!B.MayStay || B.Offers.empty() || !Place.getType()->isIntOrPtrTy())
        continue;
      auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
      if (!isa<SCEVUnknown>(SE.getSCEV(&Place)))
        continue;
      SmallVector<LoadInst *> Loads;
      for (BasicBlock *BB : L->blocks()) {
        if (Loops.getLoopFor(BB) != L)
          continue;
        if (DT.dominates(BB, L->getLoopLatch()))
          Changed |= checkOnlyFirst(*BB, B, SE);
        for (Instruction &I : *BB)
          if (auto *Load = dyn_cast<LoadInst>(&I);
              Load && Load->isSimple() && Loads.size() < MaxLoads)
            Loads.push_back(Load);
      }
      for (LoadInst *Read : Loads)
        if (PHINode *Kept = carry(*Read, B, Loads, FAM))
          Carried.emplace_back(Read, Kept);
    }
  }
  for (auto [Read, Kept] : Carried)
    replaceAndErase(*Read, Kept);
  return Changed || !Carried.empty();
}

} // namespace ptxforge

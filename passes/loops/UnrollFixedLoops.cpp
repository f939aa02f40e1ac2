// Unrolls loops of a fixed length completely, before their checks are dealt
// with. A loop over a local array may grow much more than another: once every
// index is a constant, the array can live in registers. Such a loop need only
// have a fixed bound. One over a constant table may grow somewhat more, since
// the entries then fold into the code, and so may one over a record that an
// outer loop keeps coming back to.

#include "passes/Passes.h"
#include "passes/loops/Unrolling.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/PointerUses.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/GlobalVariable.h"
#include "llvm/IR/Instructions.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

static constexpr uint64_t MaxFixedSize = 300, MaxSizeOverTable = 1200,
                          MaxSizeOverArray = 4000;
/// A thread has 255 registers of four bytes.
static constexpr uint64_t MaxArrayBytes = 512;

/// The first object that \p L goes over by its counter, and \p Wanted accepts.
static Value *steppedObject(const Loop &L, bool (*Wanted)(const Value &),
                            ScalarEvolution &SE) {
  auto IsCounter = [&](const SCEV *S) {
    return isa<SCEVAddRecExpr>(S) && cast<SCEVAddRecExpr>(S)->getLoop() == &L;
  };
  auto Varies = [&](const SCEV *S) {
    return isa<SCEVUnknown>(S) && !SE.isLoopInvariant(S, &L);
  };
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      Value *Pointer = getLoadStorePointerOperand(&I);
      if (!Pointer)
        continue;
      const SCEV *Address = SE.getSCEV(Pointer);
      const auto *Base = dyn_cast<SCEVUnknown>(SE.getPointerBase(Address));
      Value *Object = Base ? getUnderlyingObject(Base->getValue()) : nullptr;
      if (Object && Wanted(*Object) && SCEVExprContains(Address, IsCounter) &&
          !SCEVExprContains(Address, Varies))
        return Object;
    }
  }
  return nullptr;
}

static bool isSmallArray(const Value &V) {
  const auto *Array = dyn_cast<AllocaInst>(&V);
  return Array && Array->isStaticAlloca() &&
         *Array->getAllocationSize(Array->getDataLayout()) <= MaxArrayBytes;
}

static bool isTable(const Value &V) {
  const auto *Table = dyn_cast<GlobalVariable>(&V);
  return Table && Table->isConstant() && Table->hasDefinitiveInitializer();
}

/// In an outer loop, what is made of the entries would wait in registers.
static bool readsWholeTable(const Loop &L, ScalarEvolution &SE) {
  return L.isOutermost() && steppedObject(L, isTable, SE) &&
         count_if(L.blocks(), [&](BasicBlock *BB) {
           return L.isLoopExiting(BB) && !findCheck(*BB);
         }) == 1;
}

/// Whether \p L stores to the same few places in each round of the loop around
/// it. They may then stay in registers.
static bool rewritesRecord(const Loop &L, ScalarEvolution &SE) {
  return L.getParentLoop() && any_of(L.blocks(), [&](BasicBlock *BB) {
           return any_of(*BB, [&](Instruction &I) {
             const auto *Address =
                 isa<StoreInst>(I) && isGlobalAccess(I)
                     ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(I.getOperand(1)))
                     : nullptr;
             return Address && Address->getLoop() == &L &&
                    isa<SCEVConstant>(Address->getStepRecurrence(SE)) &&
                    SE.isLoopInvariant(Address->getStart(), L.getParentLoop());
           });
         });
}

/// Whether all indices into \p Array are made of constants and counters.
static bool hasPlainIndices(AllocaInst &Array, ScalarEvolution &SE) {
  return none_of(finalUses(Array, Through::Choices), [&](Use *U) {
    return isa<LoadInst, StoreInst>(U->getUser()) &&
           SCEVExprContains(SE.removePointerBase(SE.getSCEV(*U)),
                            IsaPred<SCEVUnknown>);
  });
}

/// The trips of \p L if no check fails, or 0 if they vary. With \p AtMost, the
/// most that it can make.
static unsigned fixedTrips(const Loop &L, bool AtMost, ScalarEvolution &SE) {
  SmallVector<BasicBlock *> Exiting;
  L.getExitingBlocks(Exiting);
  for (BasicBlock *BB : Exiting)
    if (const auto *Rounds = dyn_cast<SCEVConstant>(
            SE.getExitCount(&L, BB,
                            AtMost ? ScalarEvolution::ConstantMaximum
                                   : ScalarEvolution::Exact));
        Rounds && Rounds->getAPInt().ult(MaxSizeOverArray) && !findCheck(*BB))
      return Rounds->getAPInt().getZExtValue() + 1;
  return 0;
}

/// Whether \p V follows from constants alone, by way of counters.
static bool isMadeOfConstants(Value *V) {
  constexpr size_t MaxValues = 64;
  SmallSetVector<Value *, 16> Parts;
  Parts.insert(V);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    if (isa<Constant, AllocaInst>(Parts[Next]))
      continue;
    auto *I = dyn_cast<Instruction>(Parts[Next]);
    if (!I || Next > MaxValues || I->mayReadOrWriteMemory() ||
        (isa<CallBase>(I) && cast<CallBase>(I)->arg_empty()))
      return false;
    Parts.insert_range(I->operand_values());
  }
  return true;
}

/// Whether the loops in \p L go over a small array, and may be of a fixed
/// length once its counter is known, as the stages of a butterfly are.
static bool fixesInnerLoops(const Loop &L) {
  bool Found = false;
  for (const Loop *Inner : L) {
    for (BasicBlock *BB : Inner->blocks()) {
      auto *Exit = dyn_cast<BranchInst>(BB->getTerminator());
      if (Inner->isLoopExiting(BB) &&
          (!Exit ||
           (!findCheck(*BB) && !isMadeOfConstants(Exit->getCondition()))))
        return false;
      for (Instruction &I : *BB)
        if (Value *Pointer = getLoadStorePointerOperand(&I))
          Found |= isSmallArray(*getUnderlyingObjectAggressive(Pointer)) &&
                   isMadeOfConstants(Pointer);
    }
  }
  return Found;
}

static bool goesOverPlainArray(const Loop &L, ScalarEvolution &SE) {
  auto *Array = cast_or_null<AllocaInst>(steppedObject(L, isSmallArray, SE));
  return Array && hasPlainIndices(*Array, SE);
}

static bool unrollOuter(Function &F, FunctionAnalysisManager &FAM) {
  constexpr uint64_t MostTrips = 16;
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  bool Changed = false;
  auto Pending = to_vector(FAM.getResult<LoopAnalysis>(F));
  while (!Pending.empty()) {
    Loop *L = Pending.pop_back_val();
    uint64_t Trips =
        L->isInnermost() ? 0 : fixedTrips(*L, /*AtMost=*/false, SE);
    if (Trips && Trips <= MostTrips &&
        hasUnrollTransformation(L) == TM_Unspecified &&
        Trips * measure(*L).Size <= MaxSizeOverArray &&
        (fixesInnerLoops(*L) || goesOverPlainArray(*L, SE))) {
      unroll(*L, Trips, Remainder::None, FAM);
      Changed = true;
    } else {
      append_range(Pending, *L);
    }
  }
  return Changed;
}

bool unrollFixedLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto Loops = FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  DenseMap<AllocaInst *, bool> IsPlain;
  bool Changed = false;
  for (Loop *L : reverse(Loops)) {
    if (!mayUnroll(*L))
      continue;
    // An array that is zipped with a slice may end early.
    unsigned Trips = fixedTrips(*L, /*AtMost=*/false, SE),
             Most = Trips ? Trips : fixedTrips(*L, /*AtMost=*/true, SE);
    auto *OverArray = cast_or_null<AllocaInst>(
        Most ? steppedObject(*L, isSmallArray, SE) : nullptr);
    if (!Trips && OverArray) {
      auto [Known, IsNew] = IsPlain.try_emplace(OverArray);
      if (IsNew)
        Known->second = hasPlainIndices(*OverArray, SE);
      Trips = Known->second ? Most : 0;
    }
    uint64_t Size = Trips ? uint64_t(Trips) * measure(*L).Size : UINT64_MAX;
    if (Size > MaxFixedSize && !(OverArray && Size <= MaxSizeOverArray) &&
        !(Size <= MaxSizeOverTable &&
          (readsWholeTable(*L, SE) || rewritesRecord(*L, SE))))
      continue;
    unroll(*L, Trips, Remainder::None, FAM);
    Changed = true;
  }
  return Changed || (any_of(F.front(), isSmallArray) && unrollOuter(F, FAM));
}

} // namespace ptxforge

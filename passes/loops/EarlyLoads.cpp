// ptxas starts no load before an earlier store, unless the memory is known to
// be read-only, and a slice does not say so. A loop that stores would then wait
// for memory in each iteration, however it is unrolled. So what it reads is
// tested to lie apart from what it writes, and the loads are put first.

#include "passes/loops/EarlyLoads.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Scev.h"
#include "llvm/Analysis/LoopIterator.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Support/NVPTXAddrSpace.h"
#include "llvm/Transforms/Utils/ScalarEvolutionExpander.h"

using namespace llvm;
using namespace llvm::NVPTXAS;

namespace ptxforge {

static constexpr StringLiteral EarlyTag = "ptxforge.early";

static int64_t bytesAccessed(const Instruction &I) {
  return int64_t(I.getDataLayout().getTypeStoreSize(getLoadStoreType(&I)));
}

/// Whether the backend will tell ptxas that nothing writes what \p Load reads.
static bool isKnownReadOnly(const LoadInst &Load) {
  const auto *Param = dyn_cast<Argument>(
      getUnderlyingObjectAggressive(Load.getPointerOperand()));
  return Load.hasMetadata(LLVMContext::MD_invariant_load) ||
         (Param && Param->hasNoAliasAttr() && Param->onlyReadsMemory());
}

bool EarlyLoads::add(Instruction &I, SmallVectorImpl<Run> &To) const {
  const SCEV *Start = SE.getSCEV(getLoadStorePointerOperand(&I));
  const SCEV *Step = SE.getZero(SE.getEffectiveSCEVType(Start->getType()));
  if (const auto *Steps = dyn_cast<SCEVAddRecExpr>(Start);
      Steps && Steps->getLoop() == &L) {
    Start = Steps->getStart();
    Step = Steps->getStepRecurrence(SE);
  }
  SCEVExpander Expander(SE, "early");
  for (const SCEV *Part : {Start, Step})
    if (!SE.isLoopInvariant(Part, &L) ||
        !Expander.isSafeToExpandAt(Part,
                                   L.getLoopPredecessor()->getTerminator()))
      return false;
  for (Run &R : To) {
    std::optional<APInt> Offset = SE.computeConstantDifference(Start, R.Start);
    if (R.Step != Step || !Offset || !Offset->isSignedIntN(16))
      continue;
    int64_t At = Offset->getSExtValue();
    R.Bytes = std::max(R.Bytes, At + bytesAccessed(I)) - std::min(At, 0L);
    if (At < 0)
      R.Start = Start;
    R.Accesses.push_back(&I);
    return true;
  }
  To.push_back({Start, Step, bytesAccessed(I), {&I}});
  return true;
}

EarlyLoads::EarlyLoads(Loop &L, FunctionAnalysisManager &FAM)
    : L(L),
      SE(FAM.getResult<ScalarEvolutionAnalysis>(*L.getHeader()->getParent())) {
  // Each takes some eight instructions to test.
  constexpr size_t MaxPairs = 12;
  Function &F = *L.getHeader()->getParent();
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  SmallVector<LoadInst *> Wanted;
  SmallVector<const SCEV *> Written;
  LoopBlocksRPO Blocks(&L);
  Blocks.perform(&FAM.getResult<LoopAnalysis>(F));
  for (BasicBlock *BB : Blocks) {
    for (Instruction &I : *BB) {
      if (isAssumeLikeIntrinsic(&I))
        continue;
      auto *Store = dyn_cast<StoreInst>(&I);
      auto *Load = dyn_cast<LoadInst>(&I);
      if (!Store || !Store->isSimple() ||
          Store->getPointerAddressSpace() == ADDRESS_SPACE_GENERIC) {
        if (I.mayHaveSideEffects())
          return;
      } else if (Store->getPointerAddressSpace() == ADDRESS_SPACE_GLOBAL) {
        if (!add(I, Stores))
          return;
        Written.push_back(SE.getPointerBase(SE.getSCEV(I.getOperand(1))));
      }
      // One that follows a store to its own array may read what that wrote.
      if (Load && Load->getPointerAddressSpace() == ADDRESS_SPACE_GLOBAL &&
          DT.dominates(BB, L.getLoopLatch()) && !isKnownReadOnly(*Load) &&
          !is_contained(Written,
                        SE.getPointerBase(SE.getSCEV(I.getOperand(0)))))
        Wanted.push_back(Load);
    }
  }
  if (Stores.empty())
    return;
  for (LoadInst *Load : Wanted)
    add(*Load, Loads);

  // Within one array, a test is likely to pass only for an update in place.
  erase_if(Loads, [&](const Run &Read) {
    return any_of(Stores, [&](const Run &Write) {
      return SE.getPointerBase(Read.Start) == SE.getPointerBase(Write.Start) &&
             !isUpdate(Read, Write);
    });
  });
  if (Loads.size() * Stores.size() > MaxPairs)
    Loads.clear();
}

bool EarlyLoads::isUpdate(const Run &Read, const Run &Write) const {
  std::optional<APInt> Offset =
      SE.computeConstantDifference(Write.Start, Read.Start);
  const auto *Fixed = dyn_cast<SCEVConstant>(Read.Step);
  return Read.Step == Write.Step && Offset && Offset->ule(Read.Bytes) &&
         Offset->getSExtValue() + Write.Bytes <= Read.Bytes &&
         (!Fixed || Fixed->getAPInt().abs().uge(Read.Bytes));
}

unsigned EarlyLoads::registers() const {
  unsigned Count = 0;
  for (const Run &R : Loads)
    for (Instruction *Load : R.Accesses)
      Count += R.Step->isZero() ? 0 : divideCeil(bytesAccessed(*Load), 4);
  return Loads.empty() ? 0 : std::max(Count, 1U);
}

Value *EarlyLoads::emitTest(IRBuilderBase &B, Value *Rounds) const {
  if (Loads.empty())
    return B.getTrue();
  SCEVExpander Expander(SE, "early");
  // The address of a store that is skipped may be poison.
  auto Expand = [&](const SCEV *S) {
    return frozen(B, Expander.expandCodeFor(S, nullptr, B.GetInsertPoint()));
  };
  struct Extent {
    Value *First, *Bytes, *Stride;
  };
  Value *Test = B.getTrue();
  Value *Steps =
      B.CreateZExt(B.CreateSub(Rounds, B.getInt32(1)), B.getInt64Ty());
  auto Measure = [&](const Run &R) -> Extent {
    bool Falls = runsBackwards(R.Step);
    Value *Stride = Expand(Falls ? SE.getNegativeSCEV(R.Step) : R.Step);
    Test = B.CreateAnd(B.CreateICmpULE(Stride, B.getInt64(UINT32_MAX)), Test);
    Value *Distance = B.CreateMul(B.CreateAnd(Stride, UINT32_MAX), Steps);
    Value *Start = B.CreatePtrToInt(Expand(R.Start), B.getInt64Ty());
    return {Falls ? B.CreateSub(Start, Distance) : Start,
            B.CreateAdd(Distance, B.getInt64(R.Bytes)), Stride};
  };
  SmallVector<Extent> Written(map_range(Stores, Measure));
  for (const Run &Read : Loads) {
    Extent In = Measure(Read);
    for (auto [Write, Out] : zip(Stores, Written)) {
      if (isUpdate(Read, Write)) {
        Test = B.CreateAnd(B.CreateICmpUGE(In.Stride, B.getInt64(Read.Bytes)),
                           Test);
        continue;
      }
      Value *Above =
          B.CreateICmpUGE(B.CreateSub(In.First, Out.First), Out.Bytes);
      Value *Below =
          B.CreateICmpUGE(B.CreateSub(Out.First, In.First), In.Bytes);
      Test = B.CreateAnd(B.CreateAnd(Above, Below), Test);
    }
    for (Instruction *Load : Read.Accesses)
      Load->setMetadata(EarlyTag, MDNode::get(B.getContext(), {}));
  }
  return Test;
}

/// Moves \p V, and the arithmetic that it takes, before \p Place if it can.
static bool moveAbove(Value *V, Instruction &Place, const DominatorTree &DT,
                      unsigned Depth = 24) {
  if (DT.dominates(V, &Place))
    return true;
  auto &I = *cast<Instruction>(V);
  if (Depth == 0 || isa<PHINode>(I) || I.mayReadFromMemory() ||
      !isSafeToSpeculativelyExecute(&I) ||
      !all_of(I.operands(), [&](Value *Operand) {
        return moveAbove(Operand, Place, DT, Depth - 1);
      }))
    return false;
  I.moveBefore(Place.getIterator());
  return true;
}

void EarlyLoads::hoistIn(Loop &Unrolled, FunctionAnalysisManager &FAM) {
  BasicBlock &Header = *Unrolled.getHeader();
  Function &F = *Header.getParent();
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  Instruction &Place = *find_if(Header, [](Instruction &I) {
    return isa<StoreInst>(I) || I.isTerminator();
  });
  for (BasicBlock *BB : Unrolled.blocks()) {
    for (Instruction &I : make_early_inc_range(*BB)) {
      if (!I.hasMetadata(EarlyTag))
        continue;
      if (!DT.dominates(&I, &Place) && moveAbove(I.getOperand(0), Place, DT)) {
        I.setAAMetadata(AAMDNodes());
        I.moveBefore(Place.getIterator());
      }
    }
  }
}

void EarlyLoads::dropTags(Function &F) { dropTag(F, EarlyTag); }

} // namespace ptxforge

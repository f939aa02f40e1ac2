// A thread waits hundreds of cycles for a load, so it should have several in
// flight. Innermost counted loops are unrolled a few times, as nvcc does it;
// ptxas unrolls the simple ones further. One that stores, or that has several
// exits, gets a leading copy, and that is unrolled.
//
// A check on a loaded index, as in `x[columns[k]]`, has to stay in its loop. If
// the loop writes nothing it is unrolled all the same, and the loads that feed
// the checks are marked, so that merge-checks can issue them together.

#include "passes/Passes.h"
#include "passes/loops/EarlyLoads.h"
#include "passes/loops/ExitBounds.h"
#include "passes/loops/LeadingLoop.h"
#include "passes/loops/Unrolling.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Comparisons.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolutionExpressions.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/PatternMatch.h"
#include "llvm/Support/NVPTXAddrSpace.h"

using namespace llvm;
using namespace llvm::PatternMatch;

namespace ptxforge {

/// A larger loop has work enough of its own to do while it waits.
static constexpr unsigned Copies = 4, MaxSize = Copies * 36;
/// But the copies of one that only reads share what they can, and their loads
/// all start at once.
static constexpr unsigned MaxReading = 250;
/// The size of all copies of one over shared memory.
static constexpr unsigned MaxOverTile = 1200;
/// To unroll one, LLVM takes time in the size of the whole function.
static constexpr size_t MostUnrolled = 256;

/// Whether \p Term keeps an index below a bound. Any other check may be how the
/// loop finds the end of its data, which must then not be read past.
static bool checksIndex(Value *Term, bool PassesOn) {
  auto Form = asLess(Term, PassesOn);
  if (!Form || !CmpInst::isUnsigned(Form->Predicate))
    return false;
  auto Indexes = [](Value *V) {
    return any_of(V->users(), IsaPred<GetElementPtrInst>);
  };
  Value *Index = Form->Left;
  match(Index, m_Trunc(m_Value(Index)));
  return !isa<Constant>(Index) &&
         (Indexes(Index) || any_of(Index->users(), [&](User *U) {
            return isa<CastInst>(U) && Indexes(U);
          }));
}

/// Whether \p Term bounds what another term of \p C keeps an index below.
static bool checksEnd(Value *Term, const Check &C) {
  std::optional<Comparison> Form = asLess(Term, C.PassesOn);
  return Form && CmpInst::isUnsigned(Form->Predicate) &&
         any_of(C.Terms, [&](Value *Other) {
           return checksIndex(Other, C.PassesOn) &&
                  asLess(Other, C.PassesOn)->Right == Form->Left;
         });
}

/// Whether \p Term bounds the end of a subslice, which lies a fixed way after
/// an index in \p L.
static bool checksRow(Value *Term, const Check &C, const Loop &L,
                      ScalarEvolution &SE) {
  std::optional<Comparison> Form = asLess(Term, C.PassesOn);
  if (!Form || !CmpInst::isUnsigned(Form->Predicate) ||
      !Form->Left->getType()->isIntegerTy() || L.isLoopInvariant(Form->Left))
    return false;
  const SCEV *End = SE.getSCEV(Form->Left);
  auto IsStart = [&](Value *Index) {
    return Index->getType()->isIntegerTy(64) &&
           SE.isLoopInvariant(
               SE.getMinusSCEV(End, SE.getTruncateOrZeroExtend(
                                        SE.getSCEV(Index), End->getType())),
               &L);
  };
  return any_of(L.blocks(), [&](BasicBlock *BB) {
    return any_of(*BB, [&](Instruction &I) {
      return isa<GetElementPtrInst>(I) && any_of(I.operand_values(), IsStart);
    });
  });
}

/// Or on the other end of a subslice, or on a NaN, as
/// `partial_cmp(..).unwrap()` does.
static bool leavesOnlyOnBadIndex(const Loop &L, ScalarEvolution &SE) {
  return all_of(L.blocks(), [&](BasicBlock *BB) {
    std::optional<Check> C = findCheck(*BB);
    if (BB == L.getLoopLatch() || !L.isLoopExiting(BB))
      return !C;
    return C && C->traps() && all_of(C->Terms, [&](Value *Term) {
             return isa<FCmpInst, Constant>(Term) ||
                    checksIndex(Term, C->PassesOn) || checksEnd(Term, *C) ||
                    checksRow(Term, *C, L, SE);
           });
  });
}

/// Marks the array reads that each iteration makes before its first check, at
/// an address that follows from its number, and those of the same records after
/// it. Only a trap can keep one from running.
static void markReadAhead(const Loop &L, ScalarEvolution &SE) {
  MDNode *Tag = MDNode::getDistinct(L.getHeader()->getContext(), {});
  SmallVector<const SCEVAddRecExpr *> Records;
  auto IsOfRecord = [&](const SCEV *Address) {
    return any_of(Records, [&](const SCEVAddRecExpr *Record) {
      std::optional<APInt> Gap = SE.computeConstantDifference(Address, Record);
      const auto *Size = dyn_cast<SCEVConstant>(Record->getOperand(1));
      return Gap && Size && Gap->abs().ult(Size->getAPInt().abs());
    });
  };
  for (BasicBlock *BB = L.getHeader();;) {
    for (Instruction &I : *BB) {
      auto *Load = dyn_cast<LoadInst>(&I);
      const auto *Address =
          Load && Load->isSimple() && Load->hasMetadata(ArrayReadTag)
              ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(Load->getPointerOperand()))
              : nullptr;
      if (Address && BB == L.getHeader())
        Records.push_back(Address);
      if (Address && (BB == L.getHeader() || IsOfRecord(Address)))
        Load->setMetadata(ReadAheadTag, Tag);
    }
    std::optional<Check> C = findCheck(*BB);
    if (!C || !C->passed()->getSinglePredecessor())
      return;
    BB = C->passed();
  }
}

/// How many times a front end has unrolled \p L. LLVM counts such a loop in
/// steps of that many, up to a number that it has rounded down.
static unsigned copiesMade(const Loop &L) {
  ICmpInst *Exit = L.getLatchCmpInst();
  const APInt *Step = nullptr, *Mask = nullptr;
  return Exit &&
                 match(Exit, m_c_ICmp(m_Add(m_Value(), m_Power2(Step)),
                                      m_And(m_Value(), m_APInt(Mask)))) &&
                 Mask->countr_zero() == Step->logBase2()
             ? Step->getLimitedValue(Copies)
             : 1;
}

/// Whether \p L reads a kernel's parameters or constant memory, and no other.
static bool readsOnlyConstants(const Loop &L) {
  bool Reads = false;
  for (BasicBlock *BB : L.blocks()) {
    for (Instruction &I : *BB) {
      if (!I.mayReadOrWriteMemory())
        continue;
      const Value *Object = isa<LoadInst>(I)
                                ? getUnderlyingObjectAggressive(I.getOperand(0))
                                : &I;
      const auto *Param = dyn_cast<Argument>(Object);
      Reads = Param ? Param->hasByValAttr() && isKernel(*Param->getParent())
                    : isa<LoadInst>(I) && getLoadStoreAddressSpace(&I) ==
                                              NVPTXAS::ADDRESS_SPACE_CONST;
      if (!Reads)
        return false;
    }
  }
  return Reads;
}

/// Makes each counter and pointer that \p L is handed into that start plus an
/// offset from zero. ptxas loads constants in pairs, and once for the warp,
/// only by a register that no other loop steps, and that is set after any
/// check.
static void stepOffsets(Loop &L) {
  BasicBlock *Header = L.getHeader(), *Entry = L.getLoopPredecessor(),
             *Latch = L.getLoopLatch();
  if (!Entry || !Latch)
    return;
  for (PHINode &Phi : make_early_inc_range(Header->phis())) {
    Value *Start = Phi.getIncomingValueForBlock(Entry);
    ConstantInt *Step = nullptr;
    if (isa<ConstantInt>(Start) ||
        !match(Phi.getIncomingValueForBlock(Latch),
               m_CombineOr(m_PtrAdd(m_Specific(&Phi), m_ConstantInt(Step)),
                           m_Add(m_Specific(&Phi), m_ConstantInt(Step)))))
      continue;
    IRBuilder<> B(&Phi);
    PHINode *Offset = B.CreatePHI(Step->getType(), 2);
    B.SetInsertPoint(Header->getFirstInsertionPt());
    Offset->addIncoming(Constant::getNullValue(Step->getType()), Entry);
    Offset->addIncoming(B.CreateAdd(Offset, Step), Latch);
    Phi.replaceAllUsesWith(Phi.getType()->isPointerTy()
                               ? B.CreatePtrAdd(Start, Offset)
                               : B.CreateAdd(Start, Offset));
    Phi.eraseFromParent();
  }
}

/// Whether \p L has a counter that a 32-bit count would narrow, and converts it
/// to a float, or keeps the best.
static bool usesWideCounter(const Loop &L, ScalarEvolution &SE) {
  auto IsWideCounter = [&](Value *V) {
    const auto *Counter = V->getType()->isIntegerTy(64)
                              ? dyn_cast<SCEVAddRecExpr>(SE.getSCEV(V))
                              : nullptr;
    return Counter && Counter->getLoop() == &L &&
           Counter->getStepRecurrence(SE)->isOne() &&
           SE.getUnsignedRangeMax(Counter->getStart()).isIntN(31) &&
           !SE.getUnsignedRangeMax(Counter).isIntN(32);
  };
  return any_of(L.blocks(), [&](BasicBlock *BB) {
    return any_of(*BB, [&](Instruction &I) {
      return isa<UIToFPInst, SelectInst>(I) &&
             any_of(I.operand_values(), IsWideCounter);
    });
  });
}

/// What is read at one address comes from the cache.
static bool loadsFrom(ArrayRef<unsigned> Spaces, const Loop &L) {
  return any_of(L.blocks(), [&](BasicBlock *BB) {
    return any_of(*BB, [&](Instruction &I) {
      return isa<LoadInst>(I) && !L.hasLoopInvariantOperands(&I) &&
             is_contained(Spaces, getLoadStoreAddressSpace(&I));
    });
  });
}

static bool loadsGlobal(const Loop &L) {
  return loadsFrom(
      {NVPTXAS::ADDRESS_SPACE_GLOBAL, NVPTXAS::ADDRESS_SPACE_GENERIC}, L);
}

/// Whether \p L is one block that reads a tile of shared memory, and no other.
/// In its copies the addresses are constants apart, and neighbours are loaded
/// together.
static bool readsTile(const Loop &L, const LoopBody &Body) {
  return L.getNumBlocks() == 1 && !Body.Writes && !loadsGlobal(L) &&
         loadsFrom(NVPTXAS::ADDRESS_SPACE_SHARED, L);
}

/// Unrolls a leading copy of \p L, if LLVM's way would leave an exit or a store
/// between the loads, or a counter too wide.
static bool unrollLeading(Loop &L, unsigned Count, const LoopBody &Body,
                          FunctionAnalysisManager &FAM) {
  constexpr unsigned MaxRegisters = 16;
  Function &F = *L.getHeader()->getParent();
  if (!Body.Writes && Count * Body.Size > MaxSize)
    return false;
  SmallVector<ExitBound, 2> Bounds = findExitBounds(L, FAM);
  // A division pays only to overlap the loads that take long.
  if (Bounds.empty() || (!loadsGlobal(L) && any_of(Bounds, [](auto &Bound) {
        return Bound.Stride && !isa<SCEVConstant>(Bound.Stride);
      })))
    return false;
  bool IsPlain = Bounds.size() == 1 && Bounds.front().Count &&
                 Bounds.front().Exiting == L.getLoopLatch() &&
                 !usesWideCounter(L, FAM.getResult<ScalarEvolutionAnalysis>(F));
  if ((IsPlain && !Body.Writes) || !giveSimpleForm(L, FAM) ||
      findExitBounds(L, FAM).empty())
    return false;
  EarlyLoads Early(L, FAM);
  unsigned Registers = Early.registers();
  auto Fits = [&] {
    return Count * Registers <= MaxRegisters && Count * Body.Size <= MaxSize;
  };
  if (Registers && !Fits())
    Count /= 2;
  if (Count < 2 || !Fits() || (IsPlain && !Registers))
    return false;
  auto Test = [&](IRBuilderBase &B, Value *Rounds) {
    return Early.emitTest(B, Rounds);
  };
  Loop &Leading = addLeadingLoop(L, Count, Test, FAM);
  const auto &Siblings = L.isOutermost()
                             ? FAM.getResult<LoopAnalysis>(F).getTopLevelLoops()
                             : L.getParentLoop()->getSubLoops();
  unroll(Leading, Count, Remainder::None, FAM);
  // If it could go round only once, it is no loop any more.
  if (is_contained(Siblings, &Leading))
    EarlyLoads::hoistIn(Leading, FAM);
  return true;
}

static void unrollCounted(Loop &L, FunctionAnalysisManager &FAM) {
  Function &F = *L.getHeader()->getParent();
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  LoopBody Body = measure(L);
  unsigned Count = Copies / copiesMade(L);
  if (Count < 2 || Body.Calls || !L.getLoopLatch() ||
      (2 * Body.Size <= MaxSize && unrollLeading(L, Count, Body, FAM)) ||
      !L.isLoopExiting(L.getLoopLatch()))
    return;
  bool IsSmall = Count * Body.Size <= MaxSize;
  if (!IsSmall && readsTile(L, Body)) {
    unsigned Trips = SE.getSmallConstantTripCount(&L);
    if (Trips && uint64_t(Trips) * Body.Size <= MaxOverTile)
      unroll(L, Trips, Remainder::None, FAM);
    else if (2 * Body.Size <= MaxSize)
      unroll(L, Count, Remainder::Loop, FAM);
    return;
  }
  if (!IsSmall) {
    if (Body.Writes || Count < Copies || Body.Size > MaxReading ||
        !loadsGlobal(L))
      return;
    if (2 * Body.Size > MaxSize || !L.getExitingBlock())
      Count = 2;
  }
  // Such loads take no time, so the copies only save on counting. Given fewer,
  // ptxas adds its own, and spends more than that in choosing among them.
  if (2 * Count * Body.Size <= MaxSize && readsOnlyConstants(L) &&
      L.getExitingBlock()) {
    SE.forgetLoop(&L);
    stepOffsets(L);
    if (Loop *Rest = unroll(L, 2 * Count, Remainder::Loop, FAM))
      stepOffsets(*Rest);
    return;
  }
  if (L.getExitingBlock()) {
    // An inner loop is often short, and what is left over is much of it.
    unroll(L, Count,
           L.isOutermost() || !IsSmall ? Remainder::Loop : Remainder::Unrolled,
           FAM);
    return;
  }

  // A check on a counter may be what keeps the next load in bounds.
  if (Body.Writes || !leavesOnlyOnBadIndex(L, SE) || checksCounter(L, SE))
    return;
  markReadAhead(L, SE);
  // ptxas will not unroll this one further, so a small one gets two steps.
  Loop *Rest = 2 * Count * Body.Size <= MaxSize
                   ? unroll(L, 2 * Count, Remainder::Loop, FAM)
                   : &L;
  if (Rest)
    unroll(*Rest, Count, Remainder::Loop, FAM);
}

bool unrollLoops(Function &F, FunctionAnalysisManager &FAM) {
  auto Loops = FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder();
  erase_if(Loops,
           [](Loop *L) { return !mayUnroll(*L) || holdsConvergent(*L); });
  for (Loop *L : ArrayRef(Loops).take_front(MostUnrolled))
    unrollCounted(*L, FAM);
  EarlyLoads::dropTags(F);
  return !Loops.empty();
}

} // namespace ptxforge

// Rust counts in usize, and a GPU takes two or more instructions for what it
// does to 64 bits. In loops, values that are known to fit are worked out in 32.
//
// The indices of a search or a merge fit if the lengths do. A loop that is much
// of that tests them first, and leaves larger ones to a copy.

#include "passes/Passes.h"
#include "passes/loops/Narrowing.h"
#include "passes/loops/Unrolling.h"
#include "passes/loops/ValueRanges.h"
#include "passes/utils/Checks.h"
#include "passes/utils/FallbackLoop.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

/// The instructions that 32 bits will do for, and whether each has a sign.
using Narrowable = MapVector<Instruction *, bool>;

static void findNarrowable(Loop &L, const LoopInfo &Loops, ValueRanges &Ranges,
                           Narrowable &Found) {
  auto Fits = [&](const ConstantRange &Words, Instruction &I) {
    return fitsIn(Words, I,
                  [&](Value *V) { return Ranges.at(V, I.getParent()); });
  };
  for (BasicBlock *BB : L.blocks())
    if (!isFallback(Loops.getLoopFor(BB)))
      for (Instruction &I : *BB)
        if (bool Plain = Fits(unsignedWords(), I);
            Plain || Fits(signedWords(), I))
          Found[&I] = !Plain;
}

/// The invariants that the indices of \p L are made of or compared with. Other
/// numbers may well be large.
static SmallVector<Value *> boundsOfIndices(const Loop &L,
                                            ScalarEvolution &SE) {
  SmallSetVector<Value *, 16> Related;
  for (BasicBlock *BB : L.blocks())
    for (Instruction &I : *BB)
      if (isa<GetElementPtrInst>(I))
        for (Value *Index : I.operands())
          if (isWide(Index) && !L.isLoopInvariant(Index))
            Related.insert(Index);
  SmallVector<Value *> Bounds;
  for (size_t Next = 0; Next < Related.size(); ++Next) {
    Value *V = Related[Next];
    if (L.isLoopInvariant(V)) {
      ConstantRange Range = SE.getUnsignedRange(SE.getSCEV(V));
      if (!smallWords().contains(Range) &&
          !smallWords().inverse().contains(Range))
        Bounds.push_back(V);
      continue;
    }
    // A mask or a remainder makes an index of anything.
    auto &I = *cast<Instruction>(V);
    if (I.getOpcode() == Instruction::And || I.getOpcode() == Instruction::URem)
      continue;
    Related.insert_range(make_filter_range(I.operand_values(), isWide));
    for (User *U : I.users())
      if (auto *Compare = dyn_cast<ICmpInst>(U); Compare && L.contains(Compare))
        Related.insert_range(Compare->operand_values());
  }
  return Bounds;
}

static void requireSmall(Loop &L, ArrayRef<Value *> Bounds, LoopInfo &Loops,
                         DominatorTree &DT) {
  IRBuilder<> B(L.getLoopPreheader()->getTerminator());
  Value *Bits = B.getInt64(0);
  for (Value *V : Bounds) {
    // The loop may never use one that is poison.
    Value *Fixed = frozen(B, V);
    V->replaceUsesWithIf(Fixed, [&](Use &U) {
      return L.contains(cast<Instruction>(U.getUser()));
    });
    Bits = B.CreateOr(Fixed, Bits);
  }
  addFallback(L, B.CreateICmpULE(Bits, B.getInt64(INT32_MAX)), Loops, DT);
}

/// Whether \p L may get a copy. If so, it is given the form for that.
static bool mayGetCopy(Loop &L, LoopInfo &Loops, DominatorTree &DT,
                       ScalarEvolution &SE) {
  constexpr unsigned MaxSize = 200;
  if (!mayUnroll(L) || !L.getLoopLatch() || !L.isSafeToClone() ||
      holdsConvergent(L) || measure(L).Size > MaxSize ||
      boundsOfIndices(L, SE).empty() || !prepareForCopy(L, Loops, DT))
    return false;
  formLCSSA(L, DT, &Loops, &SE);
  return true;
}

bool narrowIntegers(Function &F, FunctionAnalysisManager &FAM) {
  // A copy must save one instruction in so many. Each takes time in the size of
  // the function.
  constexpr unsigned Share = 6, MaxCopies = 64;
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto Candidates = Loops.getLoopsInPreorder();
  size_t Prepared = 0;
  erase_if(Candidates, [&](Loop *L) {
    if (Prepared == MaxCopies || !mayGetCopy(*L, Loops, DT, SE))
      return true;
    ++Prepared;
    return false;
  });
  TestedValues Tested(F);
  Narrowable Found;
  for (Loop *L : Loops) {
    if (isFallback(L))
      continue;
    ValueRanges Ranges(*L, {}, Tested, Loops, DT, SE);
    findNarrowable(*L, Loops, Ranges, Found);
  }

  SmallVector<std::pair<Loop *, SmallVector<Value *>>, 0> Copies;
  for (Loop *L : Candidates) {
    SmallVector<Value *> Bounds = boundsOfIndices(*L, SE);
    ValueRanges Ranges(*L, Bounds, Tested, Loops, DT, SE);
    Narrowable Hoped;
    findNarrowable(*L, Loops, Ranges, Hoped);
    size_t Gain = 0;
    for (Instruction *I : Hoped.keys())
      if (!Found.contains(I))
        Gain +=
            !isa<PHINode>(I) + any_of(I->users(), IsaPred<GetElementPtrInst>);
    if (Gain < 2 || Gain * Share < measure(*L).Size)
      continue;
    Copies.emplace_back(L, std::move(Bounds));
    for (auto [I, IsSigned] : Hoped)
      Found[I] = IsSigned;
  }
  for (auto &[L, Bounds] : Copies)
    requireSmall(*L, Bounds, Loops, DT);
  for (auto [I, IsSigned] : Found)
    narrow(*I, IsSigned);
  return !Found.empty() || !Candidates.empty();
}

} // namespace ptxforge

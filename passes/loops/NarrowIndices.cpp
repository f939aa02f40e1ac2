// A stencil has no loop, and half its instructions may go to working out and
// checking indices such as `(z * ny + y) * nx + x` in 64 bits. Hardly any needs
// them. So a thread first tests that the terms, the products and the lengths
// are small. It then goes on in 32 bits, or else in a copy that is as before.
//
// The factors of a product are worked out before the test, already in 32 bits.
// That goes wrong only after something that they are made of has proved too
// large, and then the test fails for that.

#include "passes/Passes.h"
#include "passes/loops/Narrowing.h"
#include "passes/loops/SmallIndices.h"
#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Tail.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/MDBuilder.h"

using namespace llvm;

namespace ptxforge {

/// A value that is poison spoils only what is made of it, so each is frozen
/// alone.
static Value *emitTest(const SmallIndices &Small, const Tail &Rest,
                       IRBuilder<> &B) {
  auto Early = [&](Value *V) {
    moveOutOfTail(V, Rest, *B.GetInsertPoint());
    return V;
  };
  auto LowHalf = [&](Value *V) {
    V = lowHalf(Early(V), B);
    return isa<ConstantInt>(V) ? V : B.CreateFreeze(V);
  };
  auto Include = [&](Value *&Bits, Value *V) {
    Bits = Bits ? B.CreateOr(Bits, V) : V;
  };
  SmallMapVector<unsigned, Value *, 2> AllBits;
  for (auto [V, Bits] : Small.Tested)
    Include(AllBits[Bits], B.CreateFreeze(Early(V)));
  // A negative factor has a large low half, and passes only beside a zero.
  for (const auto &[Factor, Others] : Small.Products) {
    Value *Most = nullptr;
    for (Value *Other : Others)
      Include(Most, LowHalf(Other));
    Most = B.CreateZExt(Most, B.getInt64Ty());
    Include(AllBits[ProductBits],
            B.CreateMul(Most, B.CreateZExt(LowHalf(Factor), B.getInt64Ty())));
  }
  Value *Test = B.getTrue();
  for (auto [Bits, All] : AllBits)
    Test = B.CreateAnd(B.CreateICmpULT(All, B.getInt64(1U << Bits)), Test);
  return Test;
}

/// The backend joins an extension and an address only within a block.
static void extendAtUses(Instruction &Extension) {
  for (Use &U : make_early_inc_range(Extension.uses())) {
    if (isa<PHINode>(U.getUser()))
      continue;
    Instruction *Copy = Extension.clone();
    Copy->insertBefore(placeOf(U)->getIterator());
    U = Copy;
  }
}

static void addNarrowWay(SmallIndices &Small) {
  BasicBlock *Head = Small.Start->getParent();
  BasicBlock *Narrow = Head->splitBasicBlock(Small.Start, "narrow");
  Small.Blocks.front() = Narrow;
  Tail Rest(from_range, Small.Blocks);
  BasicBlock *Wide = copyTail(Rest, ".wide");
  IRBuilder<> B(Head->getTerminator());
  Value *Test = emitTest(Small, Rest, B);
  replaceAndErase(
      *Head->getTerminator(),
      B.CreateCondBr(Test, Narrow, Wide,
                     MDBuilder(B.getContext()).createLikelyBranchWeights()));

  for (auto [Address, Earlier, Distance] : Small.Neighbours) {
    Address->dropPoisonGeneratingFlags();
    Address->setOperand(0, Earlier);
    Address->setOperand(1, B.getInt64(Distance));
  }
  SmallVector<WeakVH> Results;
  for (auto [I, IsSigned] : Small.Fitting)
    Results.emplace_back(narrow(*I, IsSigned));
  for (Value *Result : Results)
    if (auto *Extension = dyn_cast_or_null<CastInst>(Result);
        Extension && isWide(Extension))
      extendAtUses(*Extension);
}

/// Whether some threads of a warp may run a copy of \p I. A panic is one
/// thread's affair, whatever its handler calls.
static bool canPartWarp(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return canBeCopied(I) &&
         (!isConvergent(I) || isHalt(I) ||
          (Call->doesNotReturn() && Call->hasFnAttr(Attribute::Cold)));
}

/// The first place for a test, or null if the kernel cannot have one.
static Instruction *findStart(Function &F, const LoopInfo &Loops) {
  // Behind a test that has nothing to narrow, as that of align-records, only
  // the usual way is copied.
  BasicBlock *First = likelySuccessor(F.front());
  if (!First || !First->getSinglePredecessor() ||
      any_of(F.front(), [](Instruction &I) {
        return isWide(&I) && I.getOpcode() == Instruction::Mul;
      }))
    First = &F.front();
  Instruction *Start = &*First->getFirstNonPHIOrDbgOrAlloca();
  if (!all_of(instructions(F), canPartWarp) ||
      any_of(make_range(Start->getIterator(), First->end()),
             IsaPred<AllocaInst>))
    return nullptr;
  ReversePostOrderTraversal<Function *> Order(&F);
  return size_t(range_size(Order)) == F.size() &&
                 !containsIrreducibleCFG<BasicBlock *>(Order, Loops)
             ? Start
             : nullptr;
}

bool narrowIndices(Function &F, FunctionAnalysisManager &FAM) {
  // A copy must save one instruction in so many, after the test's branch.
  constexpr int Share = 6, CostOfTest = 6;
  constexpr unsigned MaxSize = 4000, MaxTries = 3;
  if (!isKernel(F) || F.hasOptSize() || F.getInstructionCount() > MaxSize)
    return false;
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  if (!all_of(Loops, isFallback))
    return false;
  std::optional<SmallIndices> Best;
  Instruction *Start = findStart(F, Loops);
  for (unsigned Tries = 0; Start && Tries < MaxTries; ++Tries) {
    SmallIndices Small = findSmallIndices(*Start, FAM);
    Start = Small.Obstacle && !Loops.getLoopFor(Small.Obstacle->getParent())
                ? Small.Obstacle->getNextNode()
                : nullptr;
    if ((Small.Saved - CostOfTest) * Share >= Small.Size &&
        (!Best || Small.Saved > Best->Saved))
      Best = std::move(Small);
  }
  if (Best)
    addNarrowWay(*Best);
  return Best.has_value();
}

} // namespace ptxforge

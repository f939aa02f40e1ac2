// A stencil has no loop, and half its instructions may go to working out and
// checking indices such as `(z * ny + y) * nx + x` in 64 bits. Hardly any needs
// them. So a thread first tests that the terms, the products and the lengths
// are small. It then goes on in 32 bits, or else in a copy that makes each
// check in turn.
//
// The factors of a product are worked out before the test, already in 32 bits.
// That goes wrong only after something that they are made of has proved too
// large, and then the test fails for that.
//
// In a kernel with a barrier or a warp operation, the block votes on the test.
// What fits without a test is narrowed in any function, as narrow-integers did
// before the checks were merged.

#include "passes/Passes.h"
#include "passes/loops/NarrowPlan.h"
#include "passes/loops/Narrowing.h"
#include "passes/loops/SmallIndices.h"
#include "passes/utils/Branches.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/ParamOrigin.h"
#include "passes/utils/Tail.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/Transforms/Utils/Local.h"

using namespace llvm;

namespace ptxforge {

/// A value that is poison spoils only what is made of it, so each is frozen
/// alone.
static Value *emitTest(const SmallIndices &Small, const Tail &Rest,
                       IRBuilderBase &B) {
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

/// Whether \p Test, which the kernel starts with, is the same for a whole
/// block.
static bool isBlockWide(Value *Test) {
  SmallSetVector<Value *, 16> Parts;
  Parts.insert(Test);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    Value *V = Parts[Next];
    if (isa<Constant, Argument>(V) || readsBlockWideRegister(*V) ||
        findParamOrigin(*V))
      continue;
    if (!isa<BinaryOperator, CastInst, CmpInst, SelectInst, FreezeInst,
             ExtractValueInst>(V))
      return false;
    Parts.insert_range(cast<User>(V)->operand_values());
  }
  return true;
}

/// To work out many indices for one test takes registers, and a kernel has as
/// many as its hungriest way.
static void dropShortcuts(BasicBlock &First) {
  for (BasicBlock *BB : to_vector(depth_first(&First))) {
    Instruction *Fork = BB->getTerminator();
    Fork->setMetadata(MustFailTag, nullptr);
    if (!Fork->hasMetadata(ShortcutTag))
      continue;
    cast<BranchInst>(Fork)->setCondition(
        ConstantInt::getFalse(BB->getContext()));
    ConstantFoldTerminator(BB);
  }
}

static void addNarrowWay(const SmallIndices &Small, bool Votes) {
  dropShortcuts(addSecondBody(
      *Small.Start, "narrow", ".wide", [&](IRBuilderBase &B, const Tail &Rest) {
        Value *Test = emitTest(Small, Rest, B);
        return Votes && !isBlockWide(Test) ? emitVote(Test, B) : Test;
      }));
  for (auto [Address, Earlier, Distance] : Small.Neighbours) {
    Address->dropPoisonGeneratingFlags();
    Address->setOperand(0, Earlier);
    Address->setOperand(
        1, ConstantInt::getSigned(Address->getOperand(1)->getType(), Distance));
  }
  SmallVector<WeakVH> Results;
  for (auto [I, IsSigned] : Small.Fitting)
    Results.emplace_back(narrow(*I, IsSigned));
  for (Value *Result : Results)
    if (auto *Extension = dyn_cast_or_null<CastInst>(Result);
        Extension && isWide(Extension))
      extendAtUses(*Extension);
}

/// The first place for a test, or null if the kernel cannot have one.
static Instruction *findStart(Function &F, const LoopInfo &Loops, bool Votes) {
  // Behind a test that has nothing to narrow, as that of align-records, only
  // the usual way is copied.
  BasicBlock *First = likelySuccessor(F.front());
  if (Votes || !First || !First->getSinglePredecessor() ||
      any_of(F.front(), [](Instruction &I) {
        return isWide(&I) && I.getOpcode() == Instruction::Mul;
      }))
    First = &F.front();
  Instruction *Start = &*First->getFirstNonPHIOrDbgOrAlloca();
  if (!all_of(instructions(F), canBeCopied) ||
      any_of(make_range(Start->getIterator(), First->end()),
             IsaPred<AllocaInst>))
    return nullptr;
  ReversePostOrderTraversal<Function *> Order(&F);
  return size_t(range_size(Order)) == F.size() &&
                 !containsIrreducibleCFG<BasicBlock *>(Order, Loops)
             ? Start
             : nullptr;
}

/// Whether all threads get past \p Last without waiting for one another.
static bool allThreadsPass(Instruction &Last) {
  return Last.getParent()->isEntryBlock() &&
         none_of(make_range(Last.getParent()->begin(), ++Last.getIterator()),
                 [](Instruction &I) {
                   return isConvergent(I) ||
                          (isa<CallBase>(I) && I.mayHaveSideEffects());
                 });
}

static bool tryNarrowWay(Function &F, FunctionAnalysisManager &FAM) {
  // A copy must save one instruction in so many, after the test's branch.
  constexpr int Share = 6, CostOfTest = 6, CostOfVote = 6;
  constexpr unsigned MaxSize = 4000, MaxTries = 3;
  if (!isKernel(F) || F.hasOptSize() || F.getInstructionCount() > MaxSize)
    return false;
  const LoopInfo &Loops = FAM.getResult<LoopAnalysis>(F);
  if (!all_of(Loops, isFallback))
    return false;
  bool Votes = !all_of(instructions(F), canPartWarp);
  std::optional<SmallIndices> Best;
  Instruction *Start = findStart(F, Loops, Votes);
  for (unsigned Tries = 0; Start && Tries < MaxTries; ++Tries) {
    SmallIndices Small = findSmallIndices(*Start, FAM);
    Instruction *Obstacle = Small.Obstacle;
    Start = Obstacle && !Loops.getLoopFor(Obstacle->getParent()) &&
                    (!Votes || allThreadsPass(*Obstacle))
                ? Obstacle->getNextNode()
                : nullptr;
    if ((Small.Saved - CostOfTest - Votes * CostOfVote) * Share >= Small.Size &&
        (!Best || Small.Saved > Best->Saved))
      Best = std::move(Small);
  }
  if (!Best)
    return false;
  addNarrowWay(*Best, Votes);
  removeUnreachableBlocks(F);
  return true;
}

bool narrowIndices(Function &F, FunctionAnalysisManager &FAM) {
  // With loops, it has had its chance of a body for small sizes.
  bool MayTestSizes = all_of(FAM.getResult<LoopAnalysis>(F), isFallback) &&
                      usualStart(F).isEntryBlock();
  bool HasWay = tryNarrowWay(F, FAM);
  dropTag(F, ShortcutTag);
  if (!HasWay)
    return MayTestSizes ? narrowIntegers(F, FAM)
                        : NarrowPlan(F, {}, FAM).carryOut();
  FAM.invalidate(F, PreservedAnalyses::none());
  NarrowPlan(F, {}, FAM).carryOut();
  return true;
}

} // namespace ptxforge

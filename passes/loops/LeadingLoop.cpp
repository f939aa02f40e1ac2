#include "passes/loops/LeadingLoop.h"
#include "passes/loops/ExitBounds.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ScalarEvolution.h"
#include "llvm/IR/Dominators.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/Transforms/Utils/BasicBlockUtils.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// How many iterations run to the end of the latch, or fewer.
static Value *emitWholeRounds(const Loop &L, ArrayRef<ExitBound> Bounds,
                              ScalarEvolution &SE, IRBuilder<> &B) {
  constexpr uint64_t MostPasses = (1 << 30) - 2;
  Value *Least = nullptr;
  for (const ExitBound &Bound : Bounds) {
    Value *Count = B.CreateTrunc(
        B.CreateBinaryIntrinsic(Intrinsic::umin, emitPasses(Bound, SE, B),
                                B.getInt64(MostPasses)),
        B.getInt32Ty());
    if (Bound.Exiting == L.getLoopLatch())
      Count = B.CreateNUWAdd(Count, B.getInt32(1));
    Least =
        Least ? B.CreateBinaryIntrinsic(Intrinsic::umin, Least, Count) : Count;
  }
  return Least;
}

/// Makes the branch that ends \p BB stay in \p L.
static void removeExit(BasicBlock &BB, const Loop &L) {
  Instruction *Branch = BB.getTerminator();
  IRBuilder<>(Branch).CreateBr(
      Branch->getSuccessor(!L.contains(Branch->getSuccessor(0))));
  Branch->eraseFromParent();
}

Loop &addLeadingLoop(Loop &L, unsigned Multiple, LeadingTest Test,
                     FunctionAnalysisManager &FAM) {
  assert(L.isInnermost() && L.isLoopSimplifyForm() && isPowerOf2_32(Multiple));
  Function &F = *L.getHeader()->getParent();
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  auto &DT = FAM.getResult<DominatorTreeAnalysis>(F);
  auto &SE = FAM.getResult<ScalarEvolutionAnalysis>(F);
  BasicBlock *Rest = L.getLoopPreheader(), *Latch = L.getLoopLatch();
  IRBuilder<> B(Rest->getTerminator());
  // A loop that is too short pays for no division, and for no test.
  SmallVector<std::pair<BasicBlock *, Value *>, 4> Gates;
  auto Require = [&](Value *Condition) {
    Gates.emplace_back(Rest, Condition);
    Rest = SplitBlock(Rest, Rest->getTerminator(), &DT, &Loops);
    B.SetInsertPoint(Rest->getTerminator());
  };
  SmallVector<ExitBound, 2> Bounds = findExitBounds(L, FAM);
  for (const ExitBound &Bound : Bounds)
    Require(emitIsFar(Bound, SE, B));
  Value *Rounds = B.CreateAnd(emitWholeRounds(L, Bounds, SE, B), -Multiple);
  Require(B.CreateIsNotNull(Rounds));
  Require(Test(B, Rounds));
  SE.forgetTopmostLoop(&L);

  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> Blocks;
  Loop &Leading = *cloneLoopWithPreheader(Rest, Gates.back().first, &L, Copies,
                                          ".leading", &Loops, &DT, Blocks);
  remapInstructionsInBlocks(Blocks, Copies);
  SmallVector<MDNode *> Scopes;
  identifyNoAliasScopesToClone(Blocks, Scopes);
  cloneAndAdaptNoAliasScopes(Scopes, Blocks, F.getContext(), "leading");
  auto CopyOf = [&](Value *V) {
    Value *Copy = Copies.lookup(V);
    return Copy ? Copy : V;
  };
  Gates.back().first->getTerminator()->setSuccessor(0, Blocks.front());
  for (auto [Gate, Condition] : Gates)
    ReplaceInstWithInst(
        Gate->getTerminator(),
        BranchInst::Create(Gate->getSingleSuccessor(), Rest, Condition));

  // The latch's own branch is made once, after the last iteration.
  auto *Again = cast<BasicBlock>(Copies[Latch]);
  for (const ExitBound &Bound : Bounds)
    if (Bound.Exiting != Latch)
      removeExit(*cast<BasicBlock>(Copies[Bound.Exiting]), Leading);
  BasicBlock *Done = BasicBlock::Create(F.getContext(), "led", &F, Rest);
  if (Loop *Parent = L.getParentLoop())
    Parent->addBasicBlockToLoop(Done, Loops);
  Instruction *Last = Again->getTerminator();
  B.SetInsertPoint(Last);
  B.CreateCondBr(B.getTrue(), Leading.getHeader(), Done)
      ->copyMetadata(*Last, LLVMContext::MD_loop);
  Last->moveBefore(*Done, Done->end());
  Last->setMetadata(LLVMContext::MD_loop, nullptr);
  Last->replaceSuccessorWith(Leading.getHeader(), Rest);
  for (BasicBlock *Exit : successors(Done)) {
    for (PHINode &Phi : Exit->phis()) {
      Phi.addIncoming(CopyOf(Phi.getIncomingValueForBlock(Latch)), Done);
      SE.forgetValue(&Phi);
    }
  }
  B.SetInsertPoint(Rest->begin());
  for (PHINode &Phi : L.getHeader()->phis()) {
    PHINode *Start = B.CreatePHI(Phi.getType(), 3);
    for (BasicBlock *Gate : make_first_range(Gates))
      Start->addIncoming(Phi.getIncomingValueForBlock(Rest), Gate);
    Start->addIncoming(CopyOf(Phi.getIncomingValueForBlock(Latch)), Done);
    Phi.setIncomingValueForBlock(Rest, Start);
  }

  B.SetInsertPoint(Leading.getHeader()->begin());
  PHINode *Left = B.CreatePHI(Rounds->getType(), 2, "left");
  B.SetInsertPoint(Again->getTerminator());
  Value *Next = B.CreateSub(Left, B.getInt32(1));
  Left->addIncoming(Rounds, Blocks.front());
  Left->addIncoming(Next, Again);
  cast<BranchInst>(Again->getTerminator())
      ->setCondition(B.CreateIsNotNull(Next));
  DT.recalculate(F);
  SE.forgetBlockAndLoopDispositions();
  L.setLoopAlreadyUnrolled();
  return Leading;
}

} // namespace ptxforge

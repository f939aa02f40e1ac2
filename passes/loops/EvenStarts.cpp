// `skip` and `step_by` keep a flag or a count that the first `next` uses up, so
// the loop does not step evenly, and cannot be counted. But only `next` differs
// from one iteration to the others. The first call of it goes in front of the
// loop, and the later ones to its end.
//
// What is left is a stride that is one number at first and another ever after,
// and is added to the iterator's place. The loop carries the sum instead.

#include "passes/Passes.h"
#include "passes/loops/Unrolling.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "llvm/Analysis/LoopInfo.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/Transforms/Utils/Cloning.h"
#include "llvm/Transforms/Utils/LoopUtils.h"

using namespace llvm;

namespace ptxforge {

using Blocks = SmallSetVector<BasicBlock *, 8>;

/// Whether \p Phi is the same in all iterations but the first.
static bool settles(const PHINode &Phi, const Loop &L) {
  return Phi.getType()->isIntegerTy() &&
         L.isLoopInvariant(Phi.getIncomingValueForBlock(L.getLoopLatch()));
}

static bool isArithmetic(const Instruction &I) {
  return !I.mayReadOrWriteMemory() && !isConvergent(I) &&
         isSafeToSpeculativelyExecute(&I);
}

/// Whether all that \p BB does is to work out where to go on.
static bool onlyDecides(BasicBlock &BB) {
  return isa<BranchInst>(BB.getTerminator()) && !findCheck(BB) &&
         all_of(drop_end(BB), [](Instruction &I) {
           return isa<PHINode, AssumeInst>(I) || isArithmetic(I);
         });
}

/// Whether a way out of \p L among \p Next depends on a number that settles.
static bool endsUnevenly(const Loop &L, const Blocks &Next) {
  SmallSetVector<Instruction *, 16> Affected;
  for (PHINode &Phi : L.getHeader()->phis())
    if (settles(Phi, L))
      Affected.insert(&Phi);
  for (size_t Index = 0; Index < Affected.size(); ++Index)
    for (User *U : Affected[Index]->users())
      if (auto *I = cast<Instruction>(U); Next.contains(I->getParent()))
        Affected.insert(I);
  return any_of(Affected, IsaPred<BranchInst>) &&
         any_of(Next, [&](BasicBlock *BB) { return L.isLoopExiting(BB); });
}

/// The first blocks of \p L, up to where their ways meet, if they end it
/// unevenly and do nothing else.
static Blocks findNext(const Loop &L, const LoopInfo &Loops) {
  constexpr size_t MaxBlocks = 16;
  Blocks Next, Open;
  Open.insert(L.getHeader());
  while (Open.size() != 1 || !endsUnevenly(L, Next)) {
    const auto *Ready = find_if(Open, [&](BasicBlock *BB) {
      return Next.empty() || all_of(predecessors(BB), [&](BasicBlock *From) {
               return Next.contains(From);
             });
    });
    if (Ready == Open.end() || Next.size() == MaxBlocks ||
        *Ready == L.getLoopLatch() || !onlyDecides(**Ready))
      return {};
    Next.insert(*Ready);
    Open.erase(Ready);
    for (BasicBlock *To : successors(Next.back()))
      if (L.contains(To))
        Open.insert(To);
  }
  return Loops.getLoopFor(Open.front()) == &L ? Next : Blocks();
}

/// Gives the way into \p Header, from \p Entry, a copy of \p Next.
static void copyInFront(BasicBlock *Entry, BasicBlock *Header,
                        const Blocks &Next) {
  ValueToValueMapTy Copies;
  SmallVector<BasicBlock *> New;
  for (BasicBlock *BB : Next)
    Copies[BB] = New.emplace_back(
        CloneBasicBlock(BB, Copies, ".first", BB->getParent()));
  remapInstructionsInBlocks(New, Copies);
  Entry->getTerminator()->replaceSuccessorWith(Header, New.front());
  for (auto [Phi, Copy] : zip(Header->phis(), New.front()->phis())) {
    unsigned Way = Phi.getBasicBlockIndex(Entry);
    Copy.removeIncomingValue(!Way);
    Copy.setIncomingValue(0, Phi.removeIncomingValue(Way));
  }
  for (auto [BB, Copy] : zip(Next, New))
    for (BasicBlock *To : successors(BB))
      if (!Next.contains(To))
        for (PHINode &Phi : To->phis())
          Phi.addIncoming(Phi.getIncomingValueForBlock(BB), Copy);

  SmallVector<Instruction *> Defined;
  for (BasicBlock *BB : Next)
    for (Instruction &I : *BB)
      if (Copies.count(&I))
        Defined.push_back(&I);
  for (Instruction *I : Defined) {
    auto *Copy = cast<Instruction>(Copies[I]);
    joinCopies(*I, *Copy, *Copy->getParent());
  }
}

/// Whether \p V follows from what \p L carries, by a little arithmetic.
static bool isKnownAtTop(Value *V, const Loop &L, unsigned Depth = 3) {
  if (L.isLoopInvariant(V))
    return true;
  auto &I = *cast<Instruction>(V);
  if (isa<PHINode>(I))
    return I.getParent() == L.getHeader();
  return Depth && isArithmetic(I) && !isa<FreezeInst>(I) &&
         all_of(I.operands(), [&](Value *Operand) {
           return isKnownAtTop(Operand, L, Depth - 1);
         });
}

/// What \p V will be in the iteration that \p From leads to.
static Value *foresee(Value *V, const Loop &L, BasicBlock *From) {
  if (L.isLoopInvariant(V))
    return V;
  if (auto *Phi = dyn_cast<PHINode>(V))
    return Phi->getIncomingValueForBlock(From);
  Instruction *Copy = cast<Instruction>(V)->clone();
  Copy->dropUBImplyingAttrsAndMetadata();
  for (Use &Operand : Copy->operands())
    Operand = foresee(Operand, L, From);
  BasicBlock *Place =
      L.hasLoopInvariantOperands(Copy) ? L.getLoopPredecessor() : From;
  Copy->insertBefore(Place->getTerminator()->getIterator());
  return Copy;
}

/// Carries the results of \p Phi's users in its place, if that is all it has.
static bool carryResults(PHINode &Phi, const Loop &L,
                         SmallVectorImpl<PHINode *> &Carried) {
  constexpr size_t MaxUsers = 6;
  SmallSetVector<User *, 4> Users(from_range, Phi.users());
  if (!settles(Phi, L) || Users.size() > MaxUsers ||
      !all_of(Users, [&](User *U) {
        return L.contains(cast<Instruction>(U)) && !isa<PHINode>(U) &&
               U->getType()->isIntOrPtrTy() && isKnownAtTop(U, L);
      }))
    return false;
  for (User *U : Users) {
    PHINode *Result = IRBuilder<>(&Phi).CreatePHI(U->getType(), 2);
    for (BasicBlock *From : Phi.blocks())
      Result->addIncoming(foresee(U, L, From), From);
    replaceAndErase(*cast<Instruction>(U), Result);
    Carried.push_back(Result);
  }
  return true;
}

static bool hasOneWayRound(const Loop &L) {
  return L.getLoopPredecessor() && L.getHeader()->hasNPredecessors(2);
}

bool splitFirstSteps(Function &F, FunctionAnalysisManager &FAM) {
  auto &Loops = FAM.getResult<LoopAnalysis>(F);
  struct Plan {
    BasicBlock *Header, *Latch;
    Blocks Next;
  };
  SmallVector<Plan, 0> Plans;
  for (Loop *L : Loops.getLoopsInPreorder())
    if (Blocks Next =
            hasOneWayRound(*L) &&
                    hasUnrollTransformation(L) == TM_Unspecified &&
                    any_of(L->getHeader()->phis(),
                           [&](PHINode &Phi) { return settles(Phi, *L); })
                ? findNext(*L, Loops)
                : Blocks();
        !Next.empty())
      Plans.push_back({L->getHeader(), L->getLoopLatch(), std::move(Next)});
  bool Changed = false;
  for (auto &[Header, Latch, Next] : Plans) {
    // The copy of another loop's blocks may have become a way in.
    if (!Header->hasNPredecessors(2))
      continue;
    BasicBlock *Entry =
        *find_if(predecessors(Header),
                 [Latch = Latch](BasicBlock *BB) { return BB != Latch; });
    copyInFront(Entry, Header, Next);
    Changed = true;
  }
  return Changed;
}

bool carrySums(Function &F, FunctionAnalysisManager &FAM) {
  constexpr size_t MaxCarried = 64;
  bool Changed = false;
  for (Loop *L : FAM.getResult<LoopAnalysis>(F).getLoopsInPreorder()) {
    if (!L->getLoopPreheader() || !hasOneWayRound(*L))
      continue;
    SmallVector<PHINode *> Carried(make_pointer_range(L->getHeader()->phis()));
    for (size_t Index = 0; Index < std::min(Carried.size(), MaxCarried);
         ++Index)
      Changed |= carryResults(*Carried[Index], *L, Carried);
  }
  return Changed;
}

} // namespace ptxforge

// Every thread of a block must reach the same barrier instruction. This warns
// where that visibly depends on the thread:
//
// - by default, if both arms of a thread-dependent branch hold the same
//   barrier, or the same `.aligned` inline PTX, which is what rustc's jump
//   threading and its LLVM make of one. The function is also marked for
//   unalign-barriers;
// - with -Wdivergent-barrier, for any barrier under such a branch.
//
// A value counts as thread-dependent if it can be traced to a thread's index or
// to an atomic, through calls and stack slots too. A branch whose other side
// only traps, as a bounds check does, controls nothing.

#include "passes/Passes.h"
#include "passes/diagnose/ControlDependence.h"
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Intrinsics.h"
#include "passes/utils/Locator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include <map>

using namespace llvm;

namespace ptxforge {

/// Whether an optimizer has seen this inline PTX without knowing that it must
/// not be copied. Only an optimizer marks calls as `tail`, and Clang, unlike
/// rustc, says `convergent`.
static bool mayBeCopy(const CallInst &Asm) {
  return Asm.isTailCall() && !Asm.isConvergent();
}

/// A barrier, or another instruction that all threads must execute as one.
static bool isAlignedBarrier(Instruction &I) {
  auto *Call = dyn_cast<CallInst>(&I);
  if (!Call)
    return false;
  if (auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
    return Asm->getAsmString().contains("bar.sync") ||
           Asm->getAsmString().contains("bar.red") ||
           (Asm->getAsmString().contains(".aligned") &&
            (Asm->getAsmString().contains("barrier.") || mayBeCopy(*Call)));
  std::optional<Barrier> Found = asBarrier(I);
  return Found && Found->IsAligned;
}

/// The barriers of each function, and its calls to functions that have some.
static MapVector<Function *, SmallVector<CallInst *>> findBarriers(Module &M) {
  SetVector<Function *> Holders;
  for (Instruction *I : findInstructions(M, isAlignedBarrier))
    Holders.insert(I->getFunction());
  for (size_t Next = 0; Next < Holders.size(); ++Next)
    for (User *U : Holders[Next]->users())
      if (auto *Call = dyn_cast<CallInst>(U))
        Holders.insert(Call->getFunction());

  MapVector<Function *, SmallVector<CallInst *>> Barriers;
  for (Function *F : Holders)
    for (Instruction &I : instructions(*F))
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (isAlignedBarrier(I) || Holders.contains(Call->getCalledFunction()))
          Barriers[F].push_back(Call);
  return Barriers;
}

namespace {
/// Thread dependence across functions. Data is followed value by value, so a
/// function is analysed again only if control has added something.
class ThreadDependence {
public:
  explicit ThreadDependence(Module &M) {
    for (Function &F : M)
      for (Instruction &I : instructions(F)) {
        if (auto *Load = dyn_cast<LoadInst>(&I))
          Readers[getUnderlyingObject(Load->getPointerOperand())].push_back(&I);
        if (readsThreadRegister(I) || isa<AtomicRMWInst, AtomicCmpXchgInst>(I))
          mark(I);
      }
    while (!Unfollowed.empty() || !Changed.empty()) {
      if (!Unfollowed.empty()) {
        follow(*Unfollowed.pop_back_val());
        continue;
      }
      Function &F = *Changed.back();
      for (const Value *V : findDivergent(
               F, [&](const Value &V) { return Divergent.contains(&V); }))
        mark(*V);
      Changed.pop_back();
    }
  }

  bool isDivergent(const Instruction &I) const {
    return Divergent.contains(&I);
  }

private:
  void mark(const Value &V) {
    if (!Divergent.insert(&V).second)
      return;
    Unfollowed.push_back(&V);
    if (const auto *I = dyn_cast<Instruction>(&V); I && I->isTerminator())
      Changed.insert(const_cast<Function *>(I->getFunction()));
  }

  void follow(const Value &V) {
    for (const Use &U : V.uses()) {
      const auto *I = cast<Instruction>(U.getUser());
      mark(*I);
      if (const auto *Store = dyn_cast<StoreInst>(I)) {
        const Value *Slot = getUnderlyingObject(Store->getPointerOperand());
        if (isa<AllocaInst>(Slot) && U.getOperandNo() == 0)
          for (const Instruction *Load : std::exchange(Readers[Slot], {}))
            mark(*Load);
      } else if (const auto *Call = dyn_cast<CallInst>(I)) {
        const Function *Callee = Call->getCalledFunction();
        if (Callee && U.getOperandNo() < Callee->arg_size())
          mark(*Callee->getArg(U.getOperandNo()));
      } else if (isa<ReturnInst>(I) &&
                 Results.insert(I->getFunction()).second) {
        for (const Use &Named : I->getFunction()->uses())
          if (const auto *Caller = dyn_cast<CallInst>(Named.getUser());
              Caller && Caller->isCallee(&Named))
            mark(*Caller);
      }
    }
  }

  DenseSet<const Value *> Divergent;
  SmallVector<const Value *> Unfollowed;
  SetVector<Function *> Changed;
  DenseSet<const Function *> Results;
  DenseMap<const Value *, SmallVector<const Instruction *, 2>> Readers;
};

/// Whether a block ends in a thread-dependent branch. The first answer may take
/// time in the square of a function's size, and most programs need none.
using DividesThreads = function_ref<bool(const BasicBlock *)>;

/// Two barriers are the same if these are.
using BarrierKind = std::pair<const Value *, const Value *>;

/// Which of a function's barriers its thread-dependent branches decide.
class BarrierControl {
public:
  BarrierControl(ArrayRef<CallInst *> Barriers, DividesThreads Divides);

  /// For each block, the nearest such branch that decides whether it runs.
  DenseMap<const BasicBlock *, const BasicBlock *> nearestBranches() const;
  /// A barrier that one side of a branch has and another lacks, though that
  /// has the same one of its own; and the branch.
  std::pair<CallInst *, const BasicBlock *> findDivided() const;

private:
  SmallVector<unsigned> barriersUnder(const ControlEdge &Side) const;
  std::optional<unsigned>
  firstTwin(ArrayRef<SmallVector<unsigned>> Sides) const;

  ArrayRef<CallInst *> Barriers;
  DividesThreads Divides;
  ControlDependence Control;
  SmallVector<const BasicBlock *> Branches;
  DenseMap<const BasicBlock *, SmallVector<unsigned, 1>> ByBlock;
  /// The blocks that hold a barrier, or decide whether one runs.
  SetVector<const BasicBlock *> Relevant;
};
} // namespace

BarrierControl::BarrierControl(ArrayRef<CallInst *> Barriers,
                               DividesThreads Divides)
    : Barriers(Barriers), Divides(Divides),
      Control(*Barriers.front()->getFunction()) {
  for (auto [Index, Barrier] : enumerate(Barriers)) {
    ByBlock[Barrier->getParent()].push_back(Index);
    Relevant.insert(Barrier->getParent());
  }
  for (size_t Next = 0; Next < Relevant.size(); ++Next)
    Relevant.insert_range(Control.branchesOver(*Relevant[Next]));
  for (const BasicBlock &BB : *Barriers.front()->getFunction())
    if (Relevant.contains(&BB))
      Branches.push_back(&BB);
}

DenseMap<const BasicBlock *, const BasicBlock *>
BarrierControl::nearestBranches() const {
  DenseMap<const BasicBlock *, const BasicBlock *> Nearest;
  // Each is a block, and the branch that stands for it.
  SmallVector<std::pair<const BasicBlock *, const BasicBlock *>> Queue;
  for (const BasicBlock *Branch : make_filter_range(Branches, Divides))
    Queue.emplace_back(Branch, Branch);
  for (size_t Next = 0; Next < Queue.size(); ++Next) {
    auto [Block, Branch] = Queue[Next];
    for (const ControlEdge &Side : Control.sidesOf(*Block))
      for (const BasicBlock *Under : Side)
        if (Nearest.try_emplace(Under, Branch).second)
          Queue.emplace_back(Under, Branch);
  }
  return Nearest;
}

SmallVector<unsigned>
BarrierControl::barriersUnder(const ControlEdge &Side) const {
  SmallVector<unsigned> Found;
  SmallSetVector<const BasicBlock *, 8> Under(from_range, Side);
  for (size_t Next = 0; Next < Under.size(); ++Next) {
    if (!Relevant.contains(Under[Next]))
      continue;
    append_range(Found, ByBlock.lookup(Under[Next]));
    for (const ControlEdge &Inner : Control.sidesOf(*Under[Next]))
      Under.insert_range(Inner);
  }
  return Found;
}

static BarrierKind kindOf(const CallInst &Barrier) {
  return {Barrier.getCalledOperand(),
          isa<IntrinsicInst>(Barrier) && !Barrier.arg_empty()
              ? Barrier.getArgOperand(0)
              : nullptr};
}

std::optional<unsigned>
BarrierControl::firstTwin(ArrayRef<SmallVector<unsigned>> Sides) const {
  std::map<unsigned, SmallVector<unsigned, 2>> SidesOf;
  for (auto [Side, Under] : enumerate(Sides))
    for (unsigned Barrier : Under)
      SidesOf[Barrier].push_back(Side);
  // Of each kind, the first barrier that lies under each set of sides.
  DenseMap<BarrierKind, SmallVector<unsigned, 2>> Firsts;
  for (auto &[Barrier, Own] : SidesOf) {
    SmallVector<unsigned, 2> &Earlier = Firsts[kindOf(*Barriers[Barrier])];
    bool IsNew = true;
    for (unsigned Other : Earlier) {
      const SmallVector<unsigned, 2> &Others = SidesOf[Other];
      if (!std::ranges::includes(Own, Others) &&
          !std::ranges::includes(Others, Own))
        return Other;
      IsNew &= Own != Others;
    }
    if (IsNew)
      Earlier.push_back(Barrier);
  }
  return std::nullopt;
}

std::pair<CallInst *, const BasicBlock *> BarrierControl::findDivided() const {
  for (const BasicBlock *Branch : Branches) {
    SmallVector<const ControlEdge *, 2> Holding;
    for (const ControlEdge &Side : Control.sidesOf(*Branch))
      if (any_of(Side, [&](auto *Under) { return Relevant.contains(Under); }))
        Holding.push_back(&Side);
    if (Holding.size() < 2 || !Divides(Branch))
      continue;
    SmallVector<SmallVector<unsigned>, 2> Sides;
    for (const ControlEdge *Side : Holding)
      Sides.push_back(barriersUnder(*Side));
    if (std::optional<unsigned> Twin = firstTwin(Sides))
      return {Barriers[*Twin], Branch};
  }
  return {};
}

static std::string branchNote(const BasicBlock &Branch) {
  const DILocation *Location = Branch.getTerminator()->getDebugLoc();
  return Location ? note("the branch is at " +
                         sourceLine(*Location->getInlinedAtLocation()))
                  : "";
}

static void diagnoseFunction(ArrayRef<CallInst *> Barriers,
                             DividesThreads Divides, Locator &Where,
                             PassContext &Ctx) {
  BarrierControl Control(Barriers, Divides);
  DenseMap<const BasicBlock *, const BasicBlock *> Nearest;
  if (Ctx.Options.WarnDivergentBarrier)
    Nearest = Control.nearestBranches();
  auto [Divided, Divider] = Control.findDivided();
  if (Divided)
    Divided->getFunction()->addFnAttr(DividedAttribute);

  for (CallInst *Barrier : Barriers) {
    if (const BasicBlock *Branch = Nearest.lookup(Barrier->getParent()))
      Ctx.Diag.warn(
          "a barrier is under thread-dependent control [-Wdivergent-barrier]" +
          Where.describe(*Barrier) + branchNote(*Branch) +
          help("every thread of the block must reach it: move it out of the "
               "condition"));
    if (Barrier == Divided && Ctx.Options.WarnDuplicatedBarrier)
      Ctx.Diag.warn(
          "both arms of a thread-dependent branch hold the same " +
          Twine(Barrier->isInlineAsm() ? "aligned instruction" : "barrier") +
          ", which PTX leaves undefined [-Wduplicated-barrier]" +
          Where.describe(*Barrier) + branchNote(*Divider) +
          help("if the source has one barrier, rustc copied it: build with "
               "-Zmir-enable-passes=-JumpThreading -Cno-prepopulate-passes "
               "-Cpasses=name-anon-globals, as ptxcc does") +
          help("if it has two, move them out of the branch"));
  }
}

void diagnoseBarriers(Module &M, PassContext &Ctx) {
  auto Barriers = findBarriers(M);
  Barriers.remove_if([&](const auto &Entry) {
    return !Ctx.Options.WarnDivergentBarrier && Entry.second.size() < 2;
  });
  if (Barriers.empty())
    return;
  std::optional<ThreadDependence> Threads;
  auto Divides = [&](const BasicBlock *BB) {
    if (!Threads)
      Threads.emplace(M);
    return Threads->isDivergent(*BB->getTerminator());
  };
  Locator Where(M);
  for (auto &[F, Calls] : Barriers)
    diagnoseFunction(Calls, Divides, Where, Ctx);
}

} // namespace ptxforge

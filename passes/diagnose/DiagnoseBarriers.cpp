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
#include "passes/utils/Divergence.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Intrinsics.h"
#include "passes/utils/Locator.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

using Blocks = SmallSetVector<const BasicBlock *, 16>;
using Edge = std::pair<const BasicBlock *, const BasicBlock *>;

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
/// Thread dependence across functions, by iteration to a fixed point.
class ThreadDependence {
public:
  explicit ThreadDependence(ArrayRef<Function *> Functions)
      : Pending(from_range, Functions) {
    while (!Pending.empty())
      analyze(*Pending.pop_back_val());
  }

  bool isDivergent(const Instruction &I) { return Divergent.contains(&I); }

private:
  bool isSource(const Value &V) const {
    if (const auto *Load = dyn_cast<LoadInst>(&V))
      return Slots.contains(getUnderlyingObject(Load->getPointerOperand()));
    if (const auto *Call = dyn_cast<CallInst>(&V))
      return readsThreadRegister(V) ||
             Tainted.contains(Call->getCalledOperand());
    return isa<AtomicRMWInst, AtomicCmpXchgInst>(V) || Tainted.contains(&V);
  }

  void follow(Instruction &I) {
    Function *F = I.getFunction();
    if (auto *Store = dyn_cast<StoreInst>(&I)) {
      const Value *Slot = getUnderlyingObject(Store->getPointerOperand());
      if (isa<AllocaInst>(Slot) &&
          Divergent.contains(Store->getValueOperand()) &&
          Slots.insert(Slot).second)
        Pending.insert(F);
    } else if (isa<ReturnInst>(I)) {
      if (I.getNumOperands() && Divergent.contains(I.getOperand(0)) &&
          Tainted.insert(F).second)
        for (User *U : F->users())
          if (auto *Call = dyn_cast<CallInst>(U))
            Pending.insert(Call->getFunction());
    } else if (auto *Call = dyn_cast<CallInst>(&I)) {
      Function *Callee = Call->getCalledFunction();
      if (!Callee || Callee->isDeclaration())
        return;
      for (auto [Param, Arg] : zip(Callee->args(), Call->args()))
        if (Divergent.contains(Arg) && Tainted.insert(&Param).second)
          Pending.insert(Callee);
    }
  }

  void analyze(Function &F) {
    Divergent.insert_range(
        findDivergent(F, [&](const Value &V) { return isSource(V); }));
    for (Instruction &I : instructions(F))
      follow(I);
  }

  SetVector<Function *> Pending;
  DenseSet<const Value *> Divergent;
  DenseSet<const Value *> Tainted; ///< Parameters, and functions' results.
  DenseSet<const Value *> Slots;
};
} // namespace

/// The blocks from which \p F can return without passing \p Avoided.
static Blocks canReturn(const Function &F, const BasicBlock *Avoided) {
  Blocks Found;
  for (const BasicBlock &BB : F)
    if (isa<ReturnInst>(BB.getTerminator()) && &BB != Avoided)
      Found.insert(&BB);
  for (size_t Next = 0; Next < Found.size(); ++Next)
    for (const BasicBlock *Before : predecessors(Found[Next]))
      if (Before != Avoided)
        Found.insert(Before);
  return Found;
}

/// The edges whose choice decides whether \p Start runs, nearest first.
static SmallVector<Edge> controllingEdges(const BasicBlock &Start) {
  const Function &F = *Start.getParent();
  Blocks Returning = canReturn(F, nullptr), Controlled;
  SmallVector<Edge> Edges;
  Controlled.insert(&Start);
  for (size_t Next = 0; Next < Controlled.size(); ++Next) {
    Blocks Around = canReturn(F, Controlled[Next]);
    auto Avoids = [&](const BasicBlock *BB) { return Around.contains(BB); };
    for (const BasicBlock &Branch : F)
      for (const BasicBlock *Side : successors(&Branch))
        if (Returning.contains(Side) && !Avoids(Side) &&
            any_of(successors(&Branch), Avoids)) {
          Edges.emplace_back(&Branch, Side);
          Controlled.insert(&Branch);
        }
  }
  return Edges;
}

static bool isSameBarrier(const CallInst &A, const CallInst &B) {
  if (A.getCalledOperand() != B.getCalledOperand())
    return false;
  return !isa<IntrinsicInst>(A) || A.arg_empty() ||
         A.getArgOperand(0) == B.getArgOperand(0);
}

static std::string branchNote(const BasicBlock &Branch) {
  const DILocation *Location = Branch.getTerminator()->getDebugLoc();
  return Location ? note("the branch is at " +
                         sourceLine(*Location->getInlinedAtLocation()))
                  : "";
}

static void diagnoseFunction(ArrayRef<CallInst *> Barriers,
                             ThreadDependence &Threads, Locator &Where,
                             PassContext &Ctx) {
  SmallVector<SmallVector<Edge>> Controls;
  for (CallInst *Barrier : Barriers) {
    Controls.push_back(controllingEdges(*Barrier->getParent()));
    erase_if(Controls.back(), [&](Edge E) {
      return !Threads.isDivergent(*E.first->getTerminator());
    });
  }
  auto DividingBranch = [&](size_t A, size_t B) -> const BasicBlock * {
    if (!isSameBarrier(*Barriers[A], *Barriers[B]))
      return nullptr;
    for (Edge One : Controls[A])
      for (Edge Other : Controls[B])
        if (One.first == Other.first && !is_contained(Controls[B], One) &&
            !is_contained(Controls[A], Other))
          return One.first;
    return nullptr;
  };

  bool IsDivided = false;
  for (size_t A : seq(Barriers.size())) {
    if (Ctx.Options.WarnDivergentBarrier && !Controls[A].empty())
      Ctx.Diag.warn(
          "a barrier is under thread-dependent control [-Wdivergent-barrier]" +
          Where.describe(*Barriers[A]) + branchNote(*Controls[A][0].first) +
          help("every thread of the block must reach it: move it out of the "
               "condition"));
    for (size_t B = A + 1; B < Barriers.size() && !IsDivided; ++B) {
      const BasicBlock *Branch = DividingBranch(A, B);
      if (!Branch)
        continue;
      IsDivided = true;
      Barriers[A]->getFunction()->addFnAttr(DividedAttribute);
      if (!Ctx.Options.WarnDuplicatedBarrier)
        continue;
      Ctx.Diag.warn(
          "both arms of a thread-dependent branch hold the same " +
          Twine(Barriers[A]->isInlineAsm() ? "aligned instruction"
                                           : "barrier") +
          ", which PTX leaves undefined [-Wduplicated-barrier]" +
          Where.describe(*Barriers[A]) + branchNote(*Branch) +
          help("if the source has one barrier, rustc copied it: build with "
               "-Zmir-enable-passes=-JumpThreading -Cno-prepopulate-passes "
               "-Cpasses=name-anon-globals, as ptxcc does") +
          help("if it has two, move them out of the branch"));
    }
  }
}

void diagnoseBarriers(Module &M, PassContext &Ctx) {
  auto Barriers = findBarriers(M);
  Barriers.remove_if([&](const auto &Entry) {
    return !Ctx.Options.WarnDivergentBarrier && Entry.second.size() < 2;
  });
  if (Barriers.empty())
    return;
  SmallVector<Function *> Defined;
  for (Function &F : M)
    if (!F.isDeclaration())
      Defined.push_back(&F);
  ThreadDependence Threads(Defined);
  Locator Where(M);
  for (auto &[F, Calls] : Barriers)
    diagnoseFunction(Calls, Threads, Where, Ctx);
}

} // namespace ptxforge

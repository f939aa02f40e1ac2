// What comes after a trap never runs, but ptxas and the tools go by it. These
// passes put something there, behind a trap that ptxas cannot tell is taken.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Warpgroups.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral HiddenTrap =
    "{ .reg .pred p; .reg .b32 n; mov.u32 n, %nsmid; "
    "setp.ne.u32 p, n, 0; @p trap; }";

static void addPtx(StringRef Text, Instruction &Before) {
  IRBuilder<> B(&Before);
  B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), Text, "",
                              /*hasSideEffects=*/true));
}

static CallInst *finalTrap(BasicBlock &BB) {
  Instruction *Last = BB.getTerminator()->getPrevNode();
  return isa<UnreachableInst>(BB.getTerminator()) && Last && isTrap(*Last)
             ? cast<CallInst>(Last)
             : nullptr;
}

static df_iterator_default_set<BasicBlock *>
blocksAfter(Function &F, bool (*IsStart)(const Instruction &)) {
  df_iterator_default_set<BasicBlock *> Seen;
  for (BasicBlock &Start : F)
    if (any_of(Start, IsStart))
      for_each(depth_first_ext(&Start, Seen), [](BasicBlock *) {});
  return Seen;
}

/// If a thread may end while a `wgmma` runs, ptxas 13.0 adds a wait on that
/// path. If the path is not the whole warp's, as that of a check which fails,
/// it has each `wgmma` of the kernel wait for the last instead.
///
/// So there a thread is made to look as if it never ended. A wait would not do:
/// it needs the rest of the warp, and keeps the sums alive in code that threads
/// with few registers may share.
void spinAfterHalts(Module &M, PassContext &Ctx) {
  if (!mayOverlapProducts(Ctx))
    return;
  for (Function &F : M) {
    auto Pending = blocksAfter(F, isWarpgroupProduct);
    for (BasicBlock &BB : F) {
      if (!Pending.contains(&BB) || !isa<UnreachableInst>(BB.getTerminator()))
        continue;
      CallInst *Trap = finalTrap(BB);
      if (Trap)
        addPtx(HiddenTrap, *Trap);
      addPtx("{ again: nanosleep.u32 1000; bra again; }",
             Trap ? *Trap : *BB.getTerminator());
    }
  }
}

/// ptxas keeps to the count of a `setmaxnreg` only in code that can reach the
/// kernel's end. A panic's handler would use registers that it has given up.
void exitAfterTraps(Module &M, PassContext &Ctx) {
  if (!Ctx.TheTarget.gpu().isArchSpecific())
    return;
  for (Function &F : make_filter_range(M, isKernel)) {
    auto Limited = blocksAfter(F, tradesRegisters);
    auto Pending = blocksAfter(F, isWarpgroupProduct);
    for (BasicBlock &BB : F) {
      CallInst *Trap = finalTrap(BB);
      if (!Trap || Trap == &BB.front() || !Limited.contains(&BB) ||
          Pending.contains(&BB))
        continue;
      addPtx(HiddenTrap, *Trap);
      IRBuilder<>(Trap).CreateRetVoid();
      BB.back().eraseFromParent();
      Trap->eraseFromParent();
    }
  }
}

/// compute-sanitizer names the line of the instruction after a trap, which may
/// be that of another check.
void padTraps(Module &M, PassContext &) {
  if (M.debug_compile_units().empty())
    return;
  for (Function &F : M)
    for (BasicBlock &BB : F)
      if (CallInst *Trap = finalTrap(BB); Trap && Trap->cannotMerge()) {
        addPtx(HiddenTrap, *Trap);
        // Two traps in a row would be made one.
        addPtx("membar.cta;", *Trap);
      }
}

} // namespace ptxforge

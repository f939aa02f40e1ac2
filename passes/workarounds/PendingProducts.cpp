// If a thread may end while a `wgmma` runs, ptxas 13.0 adds a wait on that
// path. If the path is not the whole warp's, as that of a check which fails, it
// has each `wgmma` of the kernel wait for the last instead.
//
// So there a thread is made to look as if it never ended. A loop without an
// exit follows the call that reports a panic, or else a trap that ptxas cannot
// tell is always taken. A wait would not do: it needs the rest of the warp, and
// keeps the sums alive in code that threads with few registers may share.

#include "passes/Passes.h"
#include "passes/utils/Checks.h"
#include "passes/utils/Warpgroups.h"
#include "llvm/ADT/DepthFirstIterator.h"
#include "llvm/IR/CFG.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static void addSpin(UnreachableInst &End) {
  Instruction *Last = End.getPrevNode();
  const bool Traps = Last && isTrap(*Last);
  IRBuilder<> B(Traps ? Last : &End);
  auto Add = [&](StringRef Text) {
    B.CreateCall(InlineAsm::get(FunctionType::get(B.getVoidTy(), false), Text,
                                "", /*hasSideEffects=*/true));
  };
  if (Traps)
    Add("{ .reg .pred p; .reg .b32 n; mov.u32 n, %nsmid; "
        "setp.ne.u32 p, n, 0; @p trap; }");
  Add("{ again: nanosleep.u32 1000; bra again; }");
}

void spinAfterHalts(Module &M, PassContext &Ctx) {
  if (!mayOverlapProducts(Ctx))
    return;
  for (Function &F : M) {
    df_iterator_default_set<BasicBlock *> Seen;
    for (BasicBlock &Start : F)
      if (any_of(Start, isWarpgroupProduct))
        for (BasicBlock *BB : depth_first_ext(&Start, Seen))
          if (auto *End = dyn_cast<UnreachableInst>(BB->getTerminator()))
            addSpin(*End);
  }
}

} // namespace ptxforge

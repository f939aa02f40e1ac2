// Warns of a kernel whose `wgmma`s ptxas is going to run one at a time, since
// it may call what is not in the module. Where the driver compiles the PTX,
// nobody hears ptxas say so.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/Warpgroups.h"
#include "support/Demangle.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void diagnoseWarpgroups(Module &M, PassContext &Ctx) {
  if (!Ctx.Options.WarnSerializedWgmma)
    return;
  for (GlobalValue *Kernel : multiplyingKernels(M, Ctx)) {
    const GlobalSet Reached = reachableFrom(*Kernel);
    const auto *Outside = find_if(Reached, [](GlobalValue *GV) {
      auto *F = dyn_cast<Function>(GV);
      return F && F->isDeclaration() && !F->isIntrinsic();
    });
    if (Outside != Reached.end())
      Ctx.Diag.warn(
          nameAndFile(*Kernel) +
          " will wait for each wgmma before it starts the next "
          "[-Wserialized-wgmma]" +
          note("ptxas makes it do so because it may call " +
               displayName((*Outside)->getName()) +
               ", which is outside the module") +
          help("do not print or allocate in this kernel: in Rust, leave out "
               "panic_handler!(print); in CUDA C++, define NDEBUG"));
  }
}

} // namespace ptxforge

// ptxas gives a kernel the registers of all that it may call, and a block of
// 1,024 threads can have 64 each. A `println!` is not to keep a kernel from
// launching, so one that prints, and has no limit of its own, gets that.

#include "passes/Passes.h"
#include "passes/messages/CrateItems.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/StdNames.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void limitPrinters(Module &M, PassContext &) {
  SmallVector<GlobalValue *> Printers;
  for (StringRef Path : {"ptxforge::io::write", "std::io::stdio::_print",
                         "std::io::stdio::_eprint"})
    append_range(Printers, findRustItems(M, Path));
  for (GlobalValue *GV : reaching(Printers))
    if (auto *F = dyn_cast<Function>(GV);
        F && isKernel(*F) && F->getName() != std_name::Start &&
        !launchBound(*F) && !F->hasFnAttribute("nvvm.maxnreg"))
      F->addFnAttr("nvvm.maxnreg", "64");
}

} // namespace ptxforge

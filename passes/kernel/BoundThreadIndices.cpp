// Narrows the ranges of a thread's index and of the size of its block to the
// kernel's launch bound, which can prove checks on shared arrays.

#include "passes/Passes.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"

using namespace llvm;

namespace ptxforge {

unsigned launchBound(const Function &Kernel) {
  for (StringRef Name : {"nvvm.reqntid", "nvvm.maxntid"}) {
    if (!Kernel.hasFnAttribute(Name))
      continue;
    unsigned Threads = 1, Extent = 1;
    for (StringRef Text :
         split(Kernel.getFnAttribute(Name).getValueAsString(), ','))
      if (to_integer(Text.trim(), Extent))
        Threads *= Extent;
    return Threads;
  }
  return 0;
}

bool boundThreadIndices(Function &F, AnalysisManager<Function> &) {
  unsigned Bound = launchBound(F);
  if (Bound == 0 || Bound >= 1024)
    return false;
  for (Instruction &I : instructions(F)) {
    auto *Call = dyn_cast<IntrinsicInst>(&I);
    StringRef Name = Call ? Call->getCalledFunction()->getName() : "";
    bool IsSize = Name.starts_with("llvm.nvvm.read.ptx.sreg.ntid.");
    if ((!IsSize && !Name.starts_with("llvm.nvvm.read.ptx.sreg.tid.")) ||
        Name.ends_with(".w"))
      continue;
    ConstantRange Range(APInt(32, IsSize), APInt(32, Bound + IsSize));
    Call->addRangeRetAttr(
        Range.intersectWith(Call->getRange().value_or(Range)));
  }
  return true;
}

} // namespace ptxforge

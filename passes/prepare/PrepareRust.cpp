// ptxcc compiles Rust as libraries, since only those may lack a panic handler.
// Two things that rustc does for a final link are then left to do.
//
// What has an unmangled name is exported. It goes into llvm.used, so that the
// module says so itself, wherever it is linked later. Kernels need no help.
//
// A program has one panic handler and one allocator, yet each input may bring
// its own. They become weak, so the first wins.

#include "passes/prepare/Frontends.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;

namespace ptxforge {

bool prepareRust(Module &M) {
  bool Changed = false;
  SmallVector<GlobalValue *> Exported;
  for (GlobalValue &GV : M.global_values()) {
    if (GV.isDeclarationForLinker() || GV.hasLocalLinkage() ||
        GV.hasAppendingLinkage())
      continue;
    if (isRustHook(GV.getName())) {
      GV.setLinkage(GlobalValue::WeakAnyLinkage);
      Changed = true;
    } else if (!isMangledRust(GV.getName()) && GV.hasDefaultVisibility() &&
               !GV.hasLinkOnceLinkage() && !isKernel(GV)) {
      Exported.push_back(&GV);
    }
  }
  if (!Exported.empty())
    appendToUsed(M, Exported);
  return Changed || !Exported.empty();
}

} // namespace ptxforge

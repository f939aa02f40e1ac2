#include "passes/std/Channels.h"
#include "passes/utils/Atomics.h"
#include "support/Demangle.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;

namespace ptxforge {

/// Whether \p F is an item of the module \p Path, or a method of a type of it.
static bool isInRustModule(const Function &F, StringRef Path) {
  if (F.isDeclaration() || !F.getName().contains(Path.rsplit("::").second))
    return false;
  std::string Name = displayName(F.getName());
  return StringRef(Name).ltrim('<').starts_with((Path + "::").str());
}

SmallVector<Function *> findChannelCode(Module &M) {
  SmallVector<Function *> Code;
  for (Function &F : M)
    if (isInRustModule(F, "std::sync::mpmc"))
      Code.push_back(&F);
  return Code;
}

void narrowChannels(ArrayRef<Function *> Code) {
  SmallVector<Function *> Pending(Code);
  // The user's own atomics go on calling the originals.
  DenseMap<Function *, Function *> Copies;
  while (!Pending.empty()) {
    Function &F = *Pending.pop_back_val();
    narrowToDevice(F);
    for (Instruction &I : instructions(F)) {
      auto *Call = dyn_cast<CallBase>(&I);
      Function *Callee = Call ? Call->getCalledFunction() : nullptr;
      if (!Callee || !isInRustModule(*Callee, "core::sync::atomic"))
        continue;
      Function *&Copy = Copies[Callee];
      if (!Copy) {
        ValueToValueMapTy Unused;
        Copy = Pending.emplace_back(CloneFunction(Callee, Unused));
        Copy->setName(Callee->getName() + ".llvm.");
        Copy->setLinkage(GlobalValue::InternalLinkage);
      }
      Call->setCalledFunction(Copy);
    }
  }
}

} // namespace ptxforge

// CUDA's headers choose inline PTX by the GPU alone, since nvcc always writes
// its newest PTX version. We write the oldest that will do, so a function with
// inline PTX asks the linker for its version. Where ptxas cannot tell that, it
// is the version of the common instructions.

#include "passes/prepare/Frontends.h"
#include "passes/utils/InlineVersion.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

void requirePtx(Function &F, PtxVersion Version) {
  StringRef Features = F.getFnAttribute("target-features").getValueAsString();
  std::string Feature = "+ptx" + utostr(Version.Number);
  if (!is_contained(split(Features, ','), Feature))
    F.addFnAttr("target-features", Features.str() + "," + Feature);
}

void nameTarget(Module &M, const Gpu &G, PtxVersion Version) {
  for (Function &F : M) {
    if (!F.hasFnAttribute("target-cpu"))
      continue;
    F.addFnAttr("target-cpu", G.Name);
    F.addFnAttr("target-features", "+" + G.Name.str());
    requirePtx(F, Version);
  }
}

void noteInlinePtx(Module &M) {
  for (Function &F : M) {
    StringRef GpuName = F.getFnAttribute("target-cpu").getValueAsString();
    unsigned Version = 0;
    for (Instruction &I : instructions(F))
      if (std::optional<LateOpcode> Late = findLateOpcode(I, GpuName))
        Version = std::max(Version, Late->Version.Number);
    if (Version != 0)
      requirePtx(F, {Version});
  }
}

} // namespace ptxforge

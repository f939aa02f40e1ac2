// CUDA's headers choose inline PTX by the GPU alone, since nvcc always writes
// its newest PTX version. We write the oldest that will do, so a function with
// inline PTX asks the linker for its version. Where ptxas cannot tell that, it
// comes from a list of the common instructions that came later than their GPUs.

#include "passes/prepare/Frontends.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct LateInstruction {
  /// The start of the opcode, and a part of it; either may be empty.
  StringLiteral Start, Part;
  unsigned Version;
  /// If set, other GPUs have had it from the start.
  StringLiteral OnlyOn = "";
};
} // namespace

static constexpr LateInstruction LateInstructions[] = {
    {"mbarrier", ".parity", 71},
    {"", ".xorsign", 72},
    {"", ".L1::", 74},
    {"", ".L2::", 74},
    {"applypriority", "", 74},
    {"createpolicy", "", 74},
    {"discard", "", 74},
    {"bmsk", "", 76},
    {"szext", "", 76},
    {"", ".shared::c", 78},
    {"movmatrix", "", 78},
    {"barrier.cluster", ".acquire", 80},
    {"barrier.cluster", ".relaxed", 80},
    {"barrier.cluster", ".release", 80},
    {"cp.async.bulk", "", 80},
    {"cp.reduce.async.bulk", "", 80},
    {"elect.sync", "", 80},
    {"fence.mbarrier_init", "", 80},
    {"fence.proxy.async", "", 80},
    {"", ".s16x2", 80},
    {"", ".u16x2", 80},
    {"max", ".relu", 80},
    {"min", ".relu", 80},
    {"mbarrier", ".acquire", 80},
    {"mbarrier", ".release", 80},
    {"mbarrier", "::cluster", 80},
    {"mbarrier", "_tx", 80},
    {"setmaxnreg", "", 80},
    {"wgmma", "", 80},
    {"cvt", ".e4m3x2", 81, "sm_89"},
    {"cvt", ".e5m2x2", 81, "sm_89"},
    {"atom", ".v", 81},
    {"red", ".v", 81},
    {"", ".mmio", 82},
    {"atom", ".b128", 84},
    {"ld", ".b128", 84},
    {"st", ".b128", 84},
    {"fence.acquire", "", 86},
    {"fence.release", "", 86}};

static unsigned versionFor(StringRef Text, StringRef GpuName) {
  SmallVector<StringRef> Words;
  SplitString(Text, Words, " \t\n;{},");
  unsigned Version = 0;
  for (StringRef Word : Words)
    for (const LateInstruction &Late : LateInstructions)
      if (Word.starts_with(Late.Start) && Word.contains(Late.Part) &&
          (Late.OnlyOn.empty() || Late.OnlyOn == GpuName))
        Version = std::max(Version, Late.Version);
  return Version;
}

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
      if (auto *Call = dyn_cast<CallInst>(&I))
        if (auto *Asm = dyn_cast<InlineAsm>(Call->getCalledOperand()))
          Version = std::max(Version, versionFor(Asm->getAsmString(), GpuName));
    if (Version != 0)
      requirePtx(F, {Version});
  }
}

} // namespace ptxforge

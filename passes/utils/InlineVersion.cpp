#include "passes/utils/InlineVersion.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/InlineAsm.h"
#include "llvm/IR/Instructions.h"

using namespace llvm;

namespace ptxforge {
namespace {
struct LateInstruction {
  /// The start of the opcode, and parts of it with spaces between. Either may
  /// be empty.
  StringLiteral Start, Parts;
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
    {"prefetch", ".tensormap", 80},
    {"setmaxnreg", "", 80},
    {"wgmma", "", 80},
    {"cvt", ".e4m3x2", 81, "sm_89"},
    {"cvt", ".e5m2x2", 81, "sm_89"},
    {"atom", ".v", 81},
    {"red", ".v", 81},
    {"", ".mmio", 82},
    {"red.async", "", 81},
    {"st.async", "", 81},
    {"atom", ".b128", 83},
    {"ld", ".b128", 83},
    {"st", ".b128", 83},
    {"fence.proxy.tensormap", "", 83},
    {"tensormap", "", 83},
    {"", ".sys .b128", 84},
    {"mma", ".e4m3", 84},
    {"mma", ".e5m2", 84},
    {"cp.async.bulk", ".shared::cta.global", 86},
    {"fence.acquire", "", 86},
    {"fence.release", "", 86}};

/// The words of \p Text that are in no comment.
static SmallVector<StringRef> wordsOfCode(StringRef Text) {
  SmallVector<StringRef> Words;
  while (!Text.empty()) {
    auto [Code, Rest] = Text.split('/');
    SplitString(Code, Words, " \t\r\n;{},");
    if (Rest.consume_front("/"))
      Rest = Rest.split('\n').second;
    else if (Rest.consume_front("*"))
      Rest = Rest.split("*/").second;
    Text = Rest;
  }
  return Words;
}

std::optional<LateOpcode> findLateOpcode(const Instruction &I,
                                         StringRef GpuName) {
  const auto *Call = dyn_cast<CallInst>(&I);
  if (!Call || !Call->isInlineAsm())
    return std::nullopt;
  std::optional<LateOpcode> Latest;
  for (StringRef Word :
       wordsOfCode(cast<InlineAsm>(Call->getCalledOperand())->getAsmString())) {
    // A label or a register may start as an opcode does, but has no dot.
    if (!Word.contains('.'))
      continue;
    for (const LateInstruction &Late : LateInstructions)
      if (Word.starts_with(Late.Start) &&
          all_of(split(Late.Parts, ' '),
                 [&](StringRef Part) { return Word.contains(Part); }) &&
          (Late.OnlyOn.empty() || GpuName.empty() || Late.OnlyOn == GpuName) &&
          (!Latest || Late.Version > Latest->Version.Number))
        Latest = {Word, {Late.Version}};
  }
  return Latest;
}

} // namespace ptxforge

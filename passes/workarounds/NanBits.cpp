// In IR, as in Rust and IEEE 754, fneg, fabs and copysign change the sign bit
// and no other, even of a NaN. LLVM's backend selects PTX's neg and abs, which
// give any NaN for a NaN, and even makes them of integer operations on the sign
// bit. No version is known to be free of this.
//
// Those two cost nothing as the operand of arithmetic, where one NaN is as good
// as another. So they become integer operations only if the bits can be seen.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// The sign bits of a float type of PTX, or 0 for another type.
static uint64_t signBitsOf(StringRef Type) {
  return StringSwitch<uint64_t>(Type)
      .Cases({"f16", "bf16"}, 0x8000)
      .Cases({"f16x2", "bf16x2"}, 0x8000'8000)
      .Case("f32", 0x8000'0000)
      .Case("f32x2", 0x8000'0000'8000'0000)
      .Case("f64", 0x8000'0000'0000'0000)
      .Default(0);
}

/// Whether \p Line treats all NaNs alike, and may give any.
static bool isFloatArithmetic(const PtxLine &Line) {
  static constexpr StringLiteral Names[] = {
      "add", "cos", "cvt",   "div",  "ex2", "fma", "lg2",  "mad", "max",
      "min", "mul", "rsqrt", "setp", "rcp", "sin", "sqrt", "sub", "tanh"};
  return signBitsOf(Line.type()) && is_contained(Names, Line.name());
}

static Flow flowOfBits(const PtxLine &Line) {
  if (isFloatArithmetic(Line))
    return Flow::Ends;
  return is_contained<StringRef>({"mov", "selp", "neg", "abs"}, Line.name())
             ? Flow::PassesOn
             : Flow::Matters;
}

static void keepNanBitsIn(MutableArrayRef<PtxLine> Lines) {
  DenseSet<StringRef> Seen = registersThatMatter(Lines, flowOfBits);
  DenseSet<StringRef> Computed;
  DenseMap<StringRef, unsigned> Mentions;
  for (const PtxLine &Line : Lines) {
    if (isFloatArithmetic(Line))
      Computed.insert(Line.Registers.front());
    for (StringRef Register : Line.Registers)
      ++Mentions[Register];
  }

  for (PtxLine &Line : Lines) {
    bool Negates = Line.name() == "neg";
    // With .ftz, the user has asked for the instruction.
    uint64_t Signs = signBitsOf(Line.Opcode.split('.').second);
    if ((!Negates && Line.name() != "abs") || !Signs ||
        Line.Registers.size() != 2 || !Seen.contains(Line.Registers[0]))
      continue;
    // Arithmetic gives a NaN of either sign, and nothing else sees which.
    StringRef From = Line.Registers[1];
    if (Negates && Computed.contains(From) && Mentions[From] == 2)
      continue;
    unsigned Bits = bit_width(Signs);
    Line.Replacement =
        formatv("\t{0}.b{1} \t{2}, {3}, {4:x};", Negates ? "xor" : "and", Bits,
                Line.Registers[0], From,
                Negates ? Signs : ~Signs & maskTrailingOnes<uint64_t>(Bits));
  }
}

void keepNanBits(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tneg.f", "\tneg.bf", "\tabs.f", "\tabs.bf"},
                   keepNanBitsIn);
}

} // namespace ptxforge

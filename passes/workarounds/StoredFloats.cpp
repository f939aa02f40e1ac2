// A store may take the low part of a wider register. If a float instruction
// wrote that register, ptxas 13.0 converts the number to an integer instead. No
// version is known to be free of this.
//
// An integer instruction in between changes the type, and is then dropped.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// Of one of the backend's own registers, or 0.
static unsigned registerBits(StringRef Register) {
  return StringSwitch<unsigned>(Register.rtrim("0123456789"))
      .Case("%rs", 16)
      .Case("%r", 32)
      .Case("%rd", 64)
      .Default(0);
}

static bool namesFloat(StringRef Text) {
  return any_of(
      ArrayRef<StringRef>{".f16", ".bf16", ".f32", ".f64", " 0f", " 0d"},
      [&](StringRef Word) { return Text.contains(Word); });
}

static void retypeIn(MutableArrayRef<PtxLine> Lines) {
  DenseSet<StringRef> Floats;
  for (const PtxLine &Line : Lines)
    if (namesFloat(Line.Text))
      // In inline PTX, any may be a result.
      Floats.insert_range(Line.Opcode.empty()
                              ? ArrayRef(Line.Registers)
                              : ArrayRef(Line.Registers.front()));

  for (PtxLine &Line : Lines) {
    unsigned Stored = 0;
    if (Line.name() != "st" ||
        Line.type().drop_front().getAsInteger(10, Stored))
      continue;
    for (StringRef Register : Line.Registers)
      if (unsigned Bits = registerBits(Register);
          Bits > Stored && Floats.contains(Register))
        Line.Replacement +=
            formatv("\tor.b{0} \t{1}, {1}, 0;\n", Bits, Register);
    if (!Line.Replacement.empty())
      Line.Replacement += Line.Text;
  }
}

void retypeStoredFloats(std::string &Ptx) {
  // A store of 32 bits is narrow only for a float of 64.
  rewriteFunctions(Ptx, {"8 \t[", "16 \t[", ".f64", ".f32x2", " 0d"}, retypeIn);
}

} // namespace ptxforge

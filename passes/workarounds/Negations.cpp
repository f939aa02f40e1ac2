// ptxas 13.0 takes a negation for a modifier of its operand, and then
//  - loses it where two integer minima or maxima become one instruction;
//  - applies it to a 16-bit value that it has widened, without wrapping, so
//    that the negation and the absolute value of -32768 are 32768.
// No version is known to be free of this. It sees no negation in ~x + 1.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

static Flow flowToExtremes(const PtxLine &Line) {
  // ptxas also finds a minimum in a comparison and a choice.
  for (StringRef Word : {"min.s", "min.u", "max.s", "max.u", "selp."})
    if (Line.Text.contains(Word))
      return Flow::Matters;
  return Line.name() == "mov" || Line.name() == "cvt" ? Flow::PassesOn
                                                      : Flow::Ends;
}

static std::string negate(StringRef To, StringRef From, StringRef Bits) {
  return formatv("\tnot.b{2} \t{0}, {1};\n\tadd.s{2} \t{0}, {0}, 1;", To, From,
                 Bits);
}

static void splitNegationsIn(MutableArrayRef<PtxLine> Lines) {
  DenseSet<StringRef> Compared = registersThatMatter(Lines, flowToExtremes);
  for (PtxLine &Line : Lines) {
    if (Line.Registers.size() != 2)
      continue;
    StringRef To = Line.Registers[0], From = Line.Registers[1];
    if (Line.Opcode == "neg.s16" ||
        (Line.Opcode == "neg.s32" && Compared.contains(To)))
      Line.Replacement = negate(To, From, Line.type().drop_front());
    else if (Line.Opcode == "abs.s16")
      Line.Replacement = formatv("\t{{ .reg .b16 %negated;\n{0}\n"
                                 "\tmax.s16 \t{1}, {2}, %negated; }",
                                 negate("%negated", From, "16"), To, From);
  }
}

void splitNegations(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tneg.s16", "\tneg.s32", "\tabs.s16"},
                   splitNegationsIn);
}

} // namespace ptxforge

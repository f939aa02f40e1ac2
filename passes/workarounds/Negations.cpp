// ptxas 13.0 takes a negation for a modifier of its operand, and then
//  - loses it where two integer minima or maxima become one instruction;
//  - applies it to a 16-bit value that it has widened, without wrapping, so
//    that the negation of -32768 is 32768.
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

static void splitNegationsIn(MutableArrayRef<PtxLine> Lines) {
  DenseSet<StringRef> Compared = registersThatMatter(Lines, flowToExtremes);
  for (PtxLine &Line : Lines)
    if (Line.Opcode == "neg.s16" ||
        (Line.Opcode == "neg.s32" && Compared.contains(Line.operand(0))))
      Line.Replacement =
          formatv("\tnot.b{2} \t{0}, {1};\n\tadd.s{2} \t{0}, {0}, 1;",
                  Line.operand(0), Line.operand(1), Line.type().drop_front());
}

void splitNegations(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tneg.s16", "\tneg.s32"}, splitNegationsIn);
}

} // namespace ptxforge

// For sm_90 and sm_100, ptxas 13.0 joins a minimum or maximum of packed halves
// with a test of whether the bits of its low half are those of an operand, and
// loses one or both. No version is known to be free of this.
//
// It does not see through `x * 1 + -0`, which changes no number.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

static Flow flowToEquality(const PtxLine &Line) {
  if (Line.Opcode.starts_with("setp.eq.") ||
      Line.Opcode.starts_with("setp.ne."))
    return Line.type().contains('f') ? Flow::Ends : Flow::Matters;
  return is_contained<StringRef>(
             {"mov", "cvt", "and", "prmt", "bfe", "shl", "shr"}, Line.name())
             ? Flow::PassesOn
             : Flow::Ends;
}

void keepPackedExtremes(std::string &Ptx) {
  rewriteFunctions(Ptx, {"f16x2"}, [](MutableArrayRef<PtxLine> Lines) {
    DenseSet<StringRef> Compared = registersThatMatter(Lines, flowToEquality);
    for (PtxLine &Line : Lines)
      if ((Line.name() == "min" || Line.name() == "max") &&
          Line.type().ends_with("f16x2") && Compared.contains(Line.operand(0)))
        Line.Replacement = formatv(
            "{0}\n\t{{ .reg .b32 %one, %zero;\n\tmov.b32 \t%one, {1};\n"
            "\tmov.b32 \t%zero, 0x80008000;\n"
            "\tfma.rn.{2} \t{3}, {3}, %one, %zero; }",
            Line.Text, Line.type() == "f16x2" ? "0x3c003c00" : "0x3f803f80",
            Line.type(), Line.operand(0));
  });
}

} // namespace ptxforge

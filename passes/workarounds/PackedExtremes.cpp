// For sm_90 and sm_100, ptxas 13.0 joins a minimum or maximum of packed halves
// with a test of whether the bits of its low half are those of an operand. Of
// floats it loses one or both. Of integers it writes both halves' answers to
// one predicate, and it takes a single 16-bit integer for such a pair too. No
// version is known to be free of this.
//
// It does not see through `x * 1 + -0`, which changes no float, nor does it
// pack integers that have been widened.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/Sequence.h"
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

static std::string hideFloats(const PtxLine &Line) {
  return formatv("{0}\n\t{{ .reg .b32 %one, %zero;\n\tmov.b32 \t%one, {1};\n"
                 "\tmov.b32 \t%zero, 0x80008000;\n"
                 "\tfma.rn.{2} \t{3}, {3}, %one, %zero; }",
                 Line.Text,
                 Line.type() == "f16x2" ? "0x3c003c00" : "0x3f803f80",
                 Line.type(), Line.operand(0));
}

static std::string widenIntegers(const PtxLine &Line) {
  bool IsPair = Line.type().ends_with("x2");
  auto Move = [&](StringRef Halves, StringRef Whole, bool Packs) {
    std::string Own = IsPair ? formatv("{{%{0}0, %{0}1}", Halves).str()
                             : formatv("%{0}0", Halves).str();
    return formatv(Packs ? "\n\tmov.b{0} \t{2}, {1};"
                         : "\n\tmov.b{0} \t{1}, {2};",
                   IsPair ? 32 : 16, Own, Whole)
        .str();
  };
  std::string Text = "\t{ .reg .b16 %left<2>, %right<2>;\n\t.reg .b32 %x, %y;" +
                     Move("left", Line.operand(1), false) +
                     Move("right", Line.operand(2), false);
  for (unsigned Half : seq(IsPair ? 2 : 1))
    Text += formatv("\n\tcvt.{0}32.{0}16 \t%x, %left{1};"
                    "\n\tcvt.{0}32.{0}16 \t%y, %right{1};"
                    "\n\t{2}.{0}32 \t%x, %x, %y;"
                    "\n\tcvt.u16.u32 \t%left{1}, %x;",
                    Line.type().front(), Half, Line.Opcode.rsplit('.').first);
  return Text + Move("left", Line.operand(0), true) + " }";
}

static void keepExtremesIn(MutableArrayRef<PtxLine> Lines) {
  DenseSet<StringRef> Compared = registersThatMatter(Lines, flowToEquality);
  for (PtxLine &Line : Lines) {
    if ((Line.name() != "min" && Line.name() != "max") ||
        !Compared.contains(Line.operand(0)))
      continue;
    if (Line.type().ends_with("f16x2"))
      Line.Replacement = hideFloats(Line);
    else if (Line.type().starts_with("s16") || Line.type().starts_with("u16"))
      Line.Replacement = widenIntegers(Line);
  }
}

void keepPackedExtremes(std::string &Ptx) {
  rewriteFunctions(Ptx,
                   {"16x2", "\tmin.s16", "\tmin.u16", "\tmax.s16", "\tmax.u16"},
                   keepExtremesIn);
}

} // namespace ptxforge

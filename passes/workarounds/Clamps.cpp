// ptxas 13.0 turns max(min(x, 1), 0) into a saturation, which takes a NaN to 0
// rather than to 1. It finds either half in a comparison and a choice, too. No
// version is known to be free of this.
//
// It does not see through the addition of -0, which changes no number.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/Sequence.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

namespace {
/// A type that has a saturation, and its constants as the backend spells them.
struct SaturatedType {
  StringLiteral Name, One, Zero, MinusZero;
};
} // namespace

static constexpr SaturatedType SaturatedTypes[] = {
    {"f16", "0x3C00", "0x0000", "0x8000"},
    {"f32", "0f3F800000", "0f00000000", "0f80000000"},
    {"f64", "0d3FF0000000000000", "0d0000000000000000", "0d8000000000000000"}};

static void keepOrder(MutableArrayRef<PtxLine> Lines, const SaturatedType &T) {
  DenseMap<StringRef, StringRef> Moved;
  for (const PtxLine &Line : Lines)
    if (Line.name() == "mov")
      Moved[Line.operand(0)] = Line.operand(1);
  auto Takes = [&](const PtxLine &Line, StringRef Constant) {
    return any_of(seq(1, 3), [&](unsigned Index) {
      StringRef Operand = Line.operand(Index);
      return Operand == Constant || Moved.lookup(Operand) == Constant;
    });
  };

  DenseSet<StringRef> Capped;
  for (const PtxLine &Line : Lines)
    if ((Line.name() == "min" || Line.name() == "selp") && Takes(Line, T.One))
      Capped.insert(Line.operand(0));
  if (Capped.empty())
    return;

  for (PtxLine &Line : Lines) {
    if ((Line.name() != "max" && Line.name() != "setp") ||
        Line.type() != T.Name ||
        !(Takes(Line, T.Zero) || Takes(Line, T.MinusZero)))
      continue;
    for (unsigned Index : {1, 2}) {
      StringRef Operand = Line.operand(Index);
      if (Capped.contains(Operand) || Capped.contains(Moved.lookup(Operand)))
        Line.Replacement =
            formatv("\t{{ .reg .b{0} %same;\n\tmov.b{0} \t%same, {1};\n"
                    "\tadd.rn.f{0} \t%same, {2}, %same;\n{3}%same{4} }",
                    T.Name.drop_front(), T.MinusZero, Operand,
                    Line.Text.take_front(Operand.begin() - Line.Text.begin()),
                    Line.Text.drop_front(Operand.end() - Line.Text.begin()));
    }
  }
}

void keepClampOrder(std::string &Ptx) {
  for (const SaturatedType &T : SaturatedTypes)
    rewriteFunctions(Ptx, {T.One}, [&](MutableArrayRef<PtxLine> Lines) {
      keepOrder(Lines, T);
    });
}

} // namespace ptxforge

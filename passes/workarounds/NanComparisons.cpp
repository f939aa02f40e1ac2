// ptxas 13.0 knows the range of an f32 such as |x|, x * x or a sine, and takes
// an ordered comparison to be true if it is so throughout that range. It
// forgets that the number may be a NaN. No version is known to be free of this.
//
// It leaves the opposite comparison alone, and negates a predicate for free.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

static bool limitsRange(const PtxLine &Line) {
  if (Line.name() == "mul" || Line.name() == "fma")
    return Line.operand(1) == Line.operand(2);
  // Inline PTX has no opcode.
  return any_of(ArrayRef<StringRef>{"abs.", "cos.", "ex2.", "sin.", "tanh."},
                [&](StringRef Word) { return Line.Text.contains(Word); });
}

/// The registers that are computed from one of a limited range.
static DenseSet<StringRef> findRanged(ArrayRef<PtxLine> Lines) {
  SmallVector<StringRef> Pending;
  RegisterGraph Results;
  for (const PtxLine &Line : Lines) {
    if (Line.name() != "mov" && !Line.Text.contains(".f32"))
      continue;
    if (limitsRange(Line))
      Pending.push_back(Line.Registers.front());
    else if (Line.name() != "setp")
      for (StringRef Operand : drop_begin(Line.Registers))
        Results[Operand].push_back(Line.Registers.front());
  }
  return closureOf(std::move(Pending), Results);
}

static void invertComparisons(MutableArrayRef<PtxLine> Lines) {
  DenseSet<StringRef> Ranged = findRanged(Lines);
  for (PtxLine &Line : Lines) {
    if (Line.name() != "setp" || Line.type() != "f32" ||
        !(Ranged.contains(Line.operand(1)) || Ranged.contains(Line.operand(2))))
      continue;
    auto [Test, Modifiers] = Line.Opcode.split('.').second.split('.');
    StringRef Opposite = StringSwitch<StringRef>(Test)
                             .Case("lt", "geu")
                             .Case("le", "gtu")
                             .Case("gt", "leu")
                             .Case("ge", "ltu")
                             .Default("");
    if (!Opposite.empty())
      Line.Replacement =
          formatv("\tsetp.{0}.{1} \t{2}, {3}, {4};\n\tnot.pred \t{2}, {2};{5}",
                  Opposite, Modifiers, Line.operand(0), Line.operand(1),
                  Line.operand(2), Line.Text.split(';').second);
  }
}

void keepNanComparisons(std::string &Ptx) {
  rewriteFunctions(Ptx, {", 0f"}, invertComparisons);
}

} // namespace ptxforge

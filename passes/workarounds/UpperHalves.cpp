// ptxas 13.0 may take the upper half that a `mov` unpacks for the whole:
//
// - If a load of 8 or 16 bits has filled a wider register, it gives the loaded
//   value.
// - If the whole is a product `x * a` of 64 bits in a loop, and the half is
//   multiplied by `b`, it works out `a * b` before the loop.
//
// No version is known to be free of this. A shift gets the upper half rightly.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// {0} is the upper {3} bits of {1}, which has {2}.
static constexpr char UpperHalf[] = "\t{{ .reg .b{2} %upper;\n"
                                    "\tshr.u{2} \t%upper, {1}, {3};\n"
                                    "\tcvt.u{3}.u{2} \t{0}, %upper; }";

/// The backend spells a half that it has no use for as `_` or as `tmp`.
static bool takesUpperHalf(const PtxLine &Line, StringRef Opcode) {
  ArrayRef<StringRef> Names = Line.Registers;
  return !Line.IsInline && Names.size() >= 2 && Line.Text.contains(Opcode) &&
         StringRef(Names.end()[-2].end(), 2) == "},";
}

static bool isAtRisk(const PtxLine &Line) {
  StringRef Bits = Line.type().substr(1);
  if (Line.name() == "ld")
    return Bits == "8" || Bits == "16";
  return is_contained<StringRef>({"mul", "mad", "shl"}, Line.name()) &&
         Line.type() != "f64" && Line.Registers.front().starts_with("%rd");
}

static void shiftUpperHalvesIn(MutableArrayRef<PtxLine> Lines) {
  SmallVector<StringRef> Wholes;
  RegisterGraph Copies;
  for (const PtxLine &Line : Lines) {
    if (isAtRisk(Line))
      Wholes.push_back(Line.Registers.front());
    // ptxas may find any of these to be a copy.
    else if (is_contained<StringRef>({"mov", "cvt", "selp", "and", "or"},
                                     Line.name()) &&
             !Line.Text.contains('{'))
      for (StringRef From : drop_begin(Line.Registers))
        Copies[From].push_back(Line.Registers.front());
  }
  DenseSet<StringRef> AtRisk = closureOf(std::move(Wholes), Copies);

  for (PtxLine &Line : Lines) {
    StringRef Whole = Line.Registers.back();
    unsigned Bits = takesUpperHalf(Line, "mov.b32")   ? 32
                    : takesUpperHalf(Line, "mov.b64") ? 64
                                                      : 0;
    if (!Bits || !AtRisk.contains(Whole))
      continue;
    if (Line.Registers.size() == 3)
      Line.Replacement = formatv("\tcvt.u{3}.u{2} \t{0}, {1};\n",
                                 Line.Registers[0], Whole, Bits, Bits / 2);
    Line.Replacement +=
        formatv(UpperHalf, Line.Registers.end()[-2], Whole, Bits, Bits / 2);
  }
}

void shiftUpperHalves(std::string &Ptx) {
  rewriteFunctions(Ptx, {"}, %r"}, shiftUpperHalvesIn);
}

} // namespace ptxforge

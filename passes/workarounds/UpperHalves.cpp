// If a load of 8 or 16 bits fills a wider register, and a `mov` then unpacks
// that into halves, ptxas 13.0 gives the loaded value for the upper half too.
// No version is known to be free of this.
//
// A shift gets the upper half rightly.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

static constexpr char UpperHalf[] = "\t{{ .reg .b32 %upper;\n"
                                    "\tshr.u32 \t%upper, {1}, 16;\n"
                                    "\tcvt.u16.u32 \t{0}, %upper; }";

/// The backend spells a half that it has no use for as `_` or as `tmp`.
static bool takesUpperHalf(const PtxLine &Line) {
  ArrayRef<StringRef> Names = Line.Registers;
  return !Line.IsInline && Names.size() >= 2 && Line.Text.contains("mov.b32") &&
         StringRef(Names.end()[-2].end(), 2) == "},";
}

static void shiftUpperHalvesIn(MutableArrayRef<PtxLine> Lines) {
  SmallVector<StringRef> Loaded;
  RegisterGraph Copies;
  for (const PtxLine &Line : Lines) {
    StringRef Bits = Line.type().substr(1);
    if (Line.name() == "ld" && (Bits == "8" || Bits == "16"))
      Loaded.push_back(Line.Registers.front());
    // ptxas may find any of these to be a copy.
    else if (is_contained<StringRef>({"mov", "cvt", "selp", "and", "or"},
                                     Line.name()) &&
             !Line.Text.contains('{'))
      for (StringRef From : drop_begin(Line.Registers))
        Copies[From].push_back(Line.Registers.front());
  }
  DenseSet<StringRef> Narrow = closureOf(std::move(Loaded), Copies);

  for (PtxLine &Line : Lines) {
    StringRef Whole = Line.Registers.back();
    if (!takesUpperHalf(Line) || !Narrow.contains(Whole))
      continue;
    if (Line.Registers.size() == 3)
      Line.Replacement =
          formatv("\tcvt.u16.u32 \t{0}, {1};\n", Line.Registers[0], Whole);
    Line.Replacement += formatv(UpperHalf, Line.Registers.end()[-2], Whole);
  }
}

void shiftUpperHalves(std::string &Ptx) {
  rewriteFunctions(Ptx, {"}, %r"}, shiftUpperHalvesIn);
}

} // namespace ptxforge

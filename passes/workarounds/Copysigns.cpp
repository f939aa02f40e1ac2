// ptxas 13.0 makes one logical instruction of a copysign. If it finds the two
// operands to be the same, and joins that instruction with another, such as a
// negation, it gets the result wrong. No version is known to be free of this.
//
// Of three logical instructions it makes the same one, rightly.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// Flips the sign of the magnitude {2} where it differs from that of {1}.
static constexpr char CopiedSign[] = "\t{{ .reg .b{3} %differs;\n"
                                     "\txor.b{3} \t%differs, {1}, {2};\n"
                                     "\tand.b{3} \t%differs, %differs, {4:x};\n"
                                     "\txor.b{3} \t{0}, %differs, {2}; }";

void expandCopysigns(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tcopysign."}, [](MutableArrayRef<PtxLine> Lines) {
    for (PtxLine &Line : Lines) {
      if (Line.name() != "copysign")
        continue;
      unsigned Bits = Line.type() == "f32" ? 32 : 64;
      Line.Replacement = formatv(CopiedSign, Line.operand(0), Line.operand(1),
                                 Line.operand(2), Bits, 1ULL << (Bits - 1));
    }
  });
}

} // namespace ptxforge

// ptxas 13.0 makes one logical instruction of a copysign. If it finds the two
// operands to be the same, and joins that instruction with another, such as a
// negation, it gets the result wrong. No version is known to be free of this.
//
// Of three logical instructions it makes the same one, rightly. They read each
// operand once: where only the sign matters, the magnitude may be undefined.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// The sign of {1} and the magnitude of {2}.
static constexpr char CopiedSign[] = "\t{{ .reg .b{3} %sign;\n"
                                     "\tand.b{3} \t%sign, {1}, {4:x};\n"
                                     "\tand.b{3} \t{0}, {2}, {5:x};\n"
                                     "\tor.b{3} \t{0}, {0}, %sign; }";

void expandCopysigns(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tcopysign."}, [](MutableArrayRef<PtxLine> Lines) {
    for (PtxLine &Line : Lines) {
      if (Line.name() != "copysign")
        continue;
      unsigned Bits = Line.type() == "f32" ? 32 : 64;
      uint64_t Sign = 1ULL << (Bits - 1);
      Line.Replacement = formatv(CopiedSign, Line.operand(0), Line.operand(1),
                                 Line.operand(2), Bits, Sign, Sign - 1);
    }
  });
}

} // namespace ptxforge

// ptxas 13.0 takes the result of an integer `abs` never to be negative, which
// that of the least number is. It also gets the borrow wrong where it subtracts
// one. No version is known to be free of this.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// The greater of x and ~x + 1, which is two instructions on recent GPUs.
static constexpr char NarrowAbsolute[] = "\t{{ .reg .b{2} %negated;\n"
                                         "\tnot.b{2} \t%negated, {1};\n"
                                         "\tadd.s{2} \t%negated, %negated, 1;\n"
                                         "\tmax.s{2} \t{0}, {1}, %negated; }";

/// No GPU has a maximum of 64 bits.
static constexpr char WideAbsolute[] = "\t{{ .reg .b{2} %sign;\n"
                                       "\tshr.s{2} \t%sign, {1}, 63;\n"
                                       "\txor.b{2} \t{0}, {1}, %sign;\n"
                                       "\tsub.s{2} \t{0}, {0}, %sign; }";

void expandAbsolutes(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tabs.s"}, [](MutableArrayRef<PtxLine> Lines) {
    for (PtxLine &Line : Lines)
      if (StringRef Bits = Line.Opcode; Bits.consume_front("abs.s"))
        Line.Replacement = formatv(Bits == "64" ? WideAbsolute : NarrowAbsolute,
                                   Line.operand(0), Line.operand(1), Bits);
  });
}

} // namespace ptxforge

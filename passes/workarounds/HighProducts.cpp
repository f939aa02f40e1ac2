// ptxas 13.0 multiplies by the low half of a 64-bit constant even if that is
// zero, and adds the addend there. In a large function it may take two such
// steps for one, though their addends differ. No version is known to be free of
// this.
//
// Such a product is one of 32 bits, in the high half.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

/// {1} times {2}, shifted up, plus {3}.
static constexpr char HighProduct[] =
    "\t{{ .reg .b32 %high; .reg .b64 %product;\n"
    "\tcvt.u32.u64 \t%high, {1};\n"
    "\tmul.lo.s32 \t%high, %high, {2};\n"
    "\tmov.b64 \t%product, {{0, %high};\n"
    "\tadd.s64 \t{0}, %product, {3}; }";

void narrowHighProducts(std::string &Ptx) {
  rewriteFunctions(Ptx, {".lo.s64"}, [](MutableArrayRef<PtxLine> Lines) {
    for (PtxLine &Line : Lines) {
      bool Adds = Line.Opcode == "mad.lo.s64";
      int64_t Factor = 0;
      if ((Adds || Line.Opcode == "mul.lo.s64") &&
          !Line.operand(2).getAsInteger(10, Factor) && Lo_32(Factor) == 0)
        Line.Replacement =
            formatv(HighProduct, Line.operand(0), Line.operand(1), Factor >> 32,
                    Adds ? Line.operand(3) : "0");
    }
  });
}

} // namespace ptxforge

// To take a number from the high half of a 32-bit product, in 64 bits,
// ptxas 13.0 has the multiplication add its negation. The negation of zero does
// not carry, so the result is then 2^32 too small. No version is known to be
// free of this.
//
// It folds nothing into the whole product.

#include "passes/Passes.h"
#include "passes/workarounds/PtxText.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

static constexpr char WholeProduct[] = "\t{{ .reg .b64 %whole;\n"
                                       "\tmul.wide.u32 \t%whole, {1}, {2};\n"
                                       "\tshr.u64 \t%whole, %whole, 32;\n"
                                       "\tcvt.u32.u64 \t{0}, %whole; }";

static Flow flowToBorrows(const PtxLine &Line) {
  // What is added may be a negation.
  for (StringRef Word :
       {"sub.s64", "add.s64", "mad.lo.s64", "sub.cc", "add.cc"})
    if (Line.Text.contains(Word))
      return Flow::Matters;
  return is_contained<StringRef>({"mov", "cvt", "and", "or"}, Line.name())
             ? Flow::PassesOn
             : Flow::Ends;
}

void keepBorrows(std::string &Ptx) {
  rewriteFunctions(Ptx, {"\tmul.hi.u32"}, [](MutableArrayRef<PtxLine> Lines) {
    DenseSet<StringRef> Summed = registersThatMatter(Lines, flowToBorrows);
    for (PtxLine &Line : Lines)
      if (Line.Opcode == "mul.hi.u32" && Summed.contains(Line.operand(0)))
        Line.Replacement = formatv(WholeProduct, Line.operand(0),
                                   Line.operand(1), Line.operand(2));
  });
}

} // namespace ptxforge

// Applies --fp-contract=fast, --ftz and --fast-math.

#include "passes/Passes.h"
#include "target/backend/Compat.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Operator.h"

using namespace llvm;

namespace ptxforge {

/// A math library's algorithms depend on the order of their operations.
static bool isLibraryCode(const Function &F) {
  return F.hasFnAttribute(MathLibraryAttribute);
}

/// Whether the result is a float, or a narrower kind of number.
static bool isNarrow(const Instruction &I) {
  return I.getType()->isFPOrFPVectorTy() &&
         I.getType()->getScalarSizeInBits() <= 32;
}

void relaxFloats(Module &M, PassContext &Ctx) {
  const PassOptions &Options = Ctx.Options;
  FastMathFlags ForDoubles;
  ForDoubles.setAllowContract(Options.Contract);
  FastMathFlags Flags = ForDoubles;
  // Not nnan and ninf: like nvcc's fast math, ours keeps NaN and infinity.
  Flags.setApproxFunc(Options.FastMath);
  Flags.setAllowReciprocal(Options.FastMath);

  for (Function &F : M) {
    if (F.isDeclaration())
      continue;
    if (Options.FlushToZero)
      flushFloatsToZero(F);
    if (Flags.any() && !isLibraryCode(F))
      for (Instruction &I : instructions(F))
        if (isa<FPMathOperator>(I))
          I.setFastMathFlags(isNarrow(I) ? Flags : ForDoubles);
  }
}

} // namespace ptxforge

// The last look before the backend: refuses each shape that it is known to get
// wrong. Earlier passes rewrite them all, so one is left only if its pass is
// turned off, or a later pass has made it anew.

#include "passes/Passes.h"
#include "passes/utils/BackendFaults.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isLoopedMove(const Instruction &I) {
  const auto *Move = dyn_cast<MemMoveInst>(&I);
  if (!Move)
    return false;
  const auto *Length = dyn_cast<ConstantInt>(Move->getLength());
  return !Length || Length->getValue().uge(BackendLoopBytes);
}

static bool isDelayedLoad(const Instruction &I) {
  return isWideLoad(I) && I.hasOneUse() && isa<StoreInst>(I.user_back());
}

static bool callsNoReturn(const Instruction &I) {
  const auto *Call = dyn_cast<CallBase>(&I);
  return Call && Call->doesNotReturn() && Call->getType()->isVoidTy() &&
         !Call->isInlineAsm() && !intrinsicOf(I);
}

namespace {
struct FaultyShape {
  bool (*Matches)(const Instruction &);
  StringLiteral What;
  StringLiteral Pass;
  bool IsFaulty = true;
};
} // namespace

static constexpr FaultyShape FaultyShapes[] = {
    {isLoopedMove, "a long copy that may overlap", "expand-copies"},
    {isDelayedLoad, "a wide load that is only stored", "keep-wide-loads"},
    {hasWideShiftCount, "a shift by a 64-bit count", "mask-shift-counts",
     LLVM_VERSION_MAJOR < 23},
    {isDoubleWordShift, "a shift of two words", "split-wide-shifts"},
    {shiftsIntoSign, "a shift into the sign bit", "drop-sign-shift-flags",
     LLVM_VERSION_MAJOR < 23},
    {mayChooseWrongZero, "a choice between two floats", "keep-signed-zeros"},
    {callsNoReturn, "a call that does not return", "drop-noreturn"}};

void diagnoseLowering(Module &M, PassContext &Ctx) {
  Locator Where(M);
  auto Refuse = [&](const Value &At, StringRef What, StringRef Pass) {
    Ctx.Diag.error(What + " could be compiled wrongly" + Where.describe(At) +
                   help("the pass " + Pass +
                        " rewrites this; unless --disable-pass names it, this "
                        "is a bug in ptxforge"));
  };
  for (Function &F : M) {
    for (const Instruction &I : instructions(F))
      for (const FaultyShape &Shape : FaultyShapes)
        if (Shape.IsFaulty && Shape.Matches(I))
          Refuse(I, Shape.What, Shape.Pass);
    // The backend infers address spaces only when optimizing.
    if (Ctx.Options.optimizes())
      for (const Use *Null : findExposedNulls(F, Inference::InBackend))
        Refuse(*Null->getUser(),
               "a choice between a fixed address and another pointer",
               "hide-nulls-again");
  }
}

} // namespace ptxforge

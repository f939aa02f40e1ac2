// Crates without std take their math from the libm crate, and their halves from
// the half crate, and both work in software on any target that they do not
// know. What has one right answer becomes the GPU's instruction. The rest of
// libm rounds in its own way, and goes to the link's math library only on
// request.
//
// The instructions give another NaN than the software. So the call stays, for
// NaNs alone, until settle-nans has seen whether the program could tell.

#include "passes/Passes.h"
#include "passes/legalize/HardwareMath.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// Uses the GPU's \p Operation in place of \p Call, unless the number is a NaN.
static void keepForNans(CallInst &Call, StringRef Operation) {
  IRBuilder<> B(Call.getNextNode());
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  Value *Result = emitInHardware(Operation, Call, B);
  if (!Result)
    return;
  Value *Number =
      Call.getType()->isIntegerTy() ? Call.getArgOperand(0) : Result;
  Value *Choice = B.Insert(
      SelectInst::Create(B.CreateFCmpUNO(Number, Number), &Call, Result));
  Call.replaceUsesWithIf(Choice, [&](Use &U) { return U.getUser() != Choice; });
  Call.addFnAttr(Attribute::get(B.getContext(), ForNansAttribute, Operation));
  for (auto Kind :
       {Attribute::NoInline, Attribute::NoUnwind, Attribute::WillReturn})
    Call.addFnAttr(Kind);
  Call.setDoesNotAccessMemory();
}

static void replaceLibm(CallInst &Call, StringRef Name,
                        const PassOptions &Options) {
  SmallVector<Value *> Args(Call.args());
  Type *T = Args.front()->getType();
  StringRef Stem = Name;
  if (!(T->isFloatTy() ? Stem.consume_back("f") : T->isDoubleTy()) ||
      any_of(Args, [&](Value *Arg) { return Arg->getType() != T; }))
    return;
  IRBuilder<> B(Call.getNextNode());
  B.SetCurrentDebugLocation(Call.getDebugLoc());
  if (isExactInHardware(Stem)) {
    if (Options.optimizes())
      keepForNans(Call, Stem);
  } else if (!Options.ReplaceLibm || !isMathFunction(Name)) {
    return;
  } else if (Stem == "sincos" && Call.getType() == StructType::get(T, T)) {
    replaceAndErase(Call, B.CreateIntrinsic(Intrinsic::sincos, T, Args));
  } else if (Call.getType() == T) {
    replaceAndErase(Call, callRuntime(B, Name, T, Args));
  }
}

/// The crate keeps a half as its bits. From a double it rounds in its own way.
static void replaceHalf(CallInst &Call, StringRef Name) {
  IRBuilder<> B(Call.getContext());
  Name.consume_back("_fallback");
  auto [From, To] = Name.split("_to_");
  auto Held = [&](StringRef Kind) {
    return StringSwitch<Type *>(Kind)
        .Cases({"f16", "bf16"}, B.getInt16Ty())
        .Case("f32", B.getFloatTy())
        .Case("f64", B.getDoubleTy())
        .Default(nullptr);
  };
  Value *X = Call.getArgOperand(0);
  if (Call.arg_size() != 1 || X->getType() != Held(From) ||
      Call.getType() != Held(To))
    return;
  if (To.ends_with("16") ? From == "f32" : From.ends_with("16"))
    keepForNans(Call, Name.contains("bf16") ? "bf16" : "f16");
}

void replaceSoftwareMath(Module &M, PassContext &Ctx) {
  for (Function &F : M) {
    std::optional<SoftwareMath> Known = asSoftwareMath(F.getName());
    if (!Known || F.arg_empty())
      continue;
    for (User *U : SmallVector<User *>(F.users())) {
      auto *Call = dyn_cast<CallInst>(U);
      if (!Call || Call->getCalledFunction() != &F || Call->getModule() != &M ||
          Call->hasFnAttr(ForNansAttribute))
        continue;
      if (Known->IsLibm)
        replaceLibm(*Call, Known->Name, Ctx.Options);
      else if (Ctx.Options.optimizes())
        replaceHalf(*Call, Known->Name);
    }
  }
}

} // namespace ptxforge

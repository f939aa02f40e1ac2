// PTX identifiers are letters, digits, _ and $. A few are keywords, and some
// are what the backend calls its own parameters and labels, which would hide a
// global of the same name. The host looks a kernel up by name, so a kernel is
// never renamed.

#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/RuntimeNames.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

static bool isIdentifierChar(char C) {
  return isAlnum(C) || C == '_' || C == '$';
}

static bool isSpellable(StringRef Name) {
  return !Name.empty() && !isDigit(Name.front()) &&
         all_of(Name, isIdentifierChar) &&
         !is_contained<StringRef>(
             {"_", "$", "A7", "WARP_SZ", "function_name", "inlined_at"}, Name);
}

static bool isBackendName(StringRef Name) {
  StringRef Stem = Name.rtrim("0123456789");
  if (Name.starts_with("$L_") || Name.ends_with("_vararg"))
    return true;
  return Stem.size() < Name.size() &&
         (Stem.ends_with("_param_") ||
          is_contained<StringRef>(
              {"param", "retval", "func_retval", "prototype_", "__local_depot"},
              Stem));
}

/// ptxas and the driver add routines of their own to a module, for a division
/// or a printf, and find them by name.
static bool hidesRuntime(const GlobalValue &GV) {
  return !GV.isDeclaration() &&
         (GV.getName().starts_with("__cuda_sm") ||
          (GV.hasLocalLinkage() && isSuppliedByDriver(GV.getName())));
}

static std::string respell(StringRef Name) {
  std::string Result;
  for (char C : Name)
    Result += isIdentifierChar(C) ? C : '_';
  if (Result.empty() || isDigit(Result.front()))
    Result.insert(0, "_");
  if (StringRef(Result).starts_with("$L_") ||
      StringRef(Result).starts_with("__cuda_sm"))
    Result.insert(0, "_");
  // The ending keeps any number that LLVM adds from making a reserved name.
  return Result + "_$";
}

void legalizeNames(Module &M, PassContext &Ctx) {
  for (GlobalValue &GV : M.global_values()) {
    StringRef Name = GV.getName();
    bool IsEntry = isKernel(GV) && !GV.hasLocalLinkage();
    if (isLLVMList(GV) || isDeferred(GV) ||
        (GV.isDeclaration() && Name.starts_with("llvm.")) ||
        (isSpellable(Name) && !hidesRuntime(GV) &&
         (IsEntry || !isBackendName(Name))))
      continue;

    auto Problem = [&] {
      return "PTX cannot use the name '" + printable(Name) + "'";
    };
    constexpr StringLiteral Rule =
        "a name is letters, digits, _ and $, starts with no digit, and is not "
        "one that PTX reserves";
    if (IsEntry || (GV.isDeclaration() && !GV.getValueType()->isEmptyTy())) {
      Ctx.Diag.error(Problem() + note("of " + nameAndFile(GV)) +
                     help("rename it: " + Rule));
      continue;
    }
    bool Exported = !GV.hasLocalLinkage() && !GV.isDeclaration();
    std::string Subject = Exported ? Problem() : "";
    std::string Place = Exported ? note("of " + nameAndFile(GV)) : "";
    GV.setName(respell(Name));
    if (Exported)
      Ctx.Diag.warn(Subject + "; it is exported as '" + GV.getName() + "'" +
                    Place + help(Rule));
  }
}

} // namespace ptxforge

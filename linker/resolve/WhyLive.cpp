#include "linker/resolve/WhyLive.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/GlobPattern.h"

using namespace llvm;

namespace ptxforge {

static StringRef whyRoot(const GlobalValue &Root) {
  if (isLLVMList(Root))
    return "it lists what must be kept";
  if (isKernel(Root))
    return "the host may launch it";
  const auto *Variable = dyn_cast<GlobalVariable>(&Root);
  return Variable && Variable->isExternallyInitialized()
             ? "the host may write it"
             : "it is exported";
}

void printWhyLive(const Module &M, StringRef Pattern, raw_ostream &OS) {
  std::optional<GlobPattern> Glob =
      expectedToOptional(GlobPattern::create(Pattern));
  auto Matches = [&](StringRef Name) {
    return Name == Pattern || (Glob && Glob->match(Name));
  };
  Locator Where(M);
  bool Found = false;
  for (const GlobalValue &GV : M.global_values()) {
    std::string Shown = displayName(GV.getName());
    // A C++ function may be given without its parameters.
    if (!Matches(GV.getName()) && !Matches(Shown) &&
        !Matches(StringRef(Shown).split('(').first))
      continue;
    Found = true;
    SmallVector<const GlobalValue *> Chain = Where.route(GV);
    OS << "live symbol: " << nameAndFile(GV);
    for (const GlobalValue *Step : drop_begin(reverse(Chain)))
      OS << note("referenced by " + nameAndFile(*Step));
    OS << note("which is a root: " + whyRoot(*Chain.front())) << "\n";
  }
  if (!Found)
    OS << "not live: " << printable(Pattern) << "\n";
}

} // namespace ptxforge

#include "linker/VerifyInputs.h"
#include "passes/Sites.h"
#include "target/Activity.h"
#include "target/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

static std::string firstLine(StringRef Text) {
  return printable(Text.split('\n').first);
}

/// For a fault that cannot be pinned on one function.
static std::string allFiles(const Module &M) {
  SmallSetVector<StringRef, 8> Files;
  for (const GlobalValue &GV : M.global_values())
    if (StringRef File = inputFile(GV); !File.empty())
      Files.insert(File);
  return join(Files, " or ");
}

void verifyImported(Module &M, Diagnostics &Diag) {
  TimeTraceScope Timer("Verify");
  std::string Files = allFiles(M);
  Activity Doing(Activity::Reading, Files);
  std::string Faults;
  raw_string_ostream OS(Faults);
  bool BadDebugInfo = false;
  bool Broken = verifyModule(M, &OS, &BadDebugInfo);
  if (BadDebugInfo)
    StripDebugInfo(M);
  if (!Broken) {
    if (BadDebugInfo)
      Diag.warn("dropping invalid debug info of " + Files + ": " +
                firstLine(Faults));
    return;
  }

  std::string ModuleFault = firstLine(Faults);
  for (Function &F : M) {
    Faults.clear();
    if (!F.isDeclaration() && verifyFunction(F, &OS))
      Diag.error(inputFile(F) + ": invalid IR: " + firstLine(Faults) +
                 note("in " + displayName(F.getName())) +
                 help("the file is corrupt, or its compiler has a bug"));
  }
  if (Diag.ok())
    Diag.error(Files + ": invalid IR: " + ModuleFault);
}

} // namespace ptxforge

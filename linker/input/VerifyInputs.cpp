#include "linker/input/VerifyInputs.h"
#include "passes/Passes.h"
#include "passes/utils/Locator.h"
#include "support/Activity.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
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

/// Whether \p Root or a part of it is its own typedef, qualifier or element.
static bool isEndless(const Metadata *Root, DenseSet<const Metadata *> &Seen) {
  SmallVector<const Metadata *> Work = {Root};
  while (!Work.empty()) {
    const Metadata *Next = Work.pop_back_val();
    SmallPtrSet<const Metadata *, 8> Chain;
    while (Next && Seen.insert(Next).second) {
      Chain.insert(Next);
      const auto *Derived = dyn_cast<DIDerivedType>(Next);
      const auto *Composite = dyn_cast<DICompositeType>(Next);
      Next = Derived     ? Derived->getRawBaseType()
             : Composite ? Composite->getRawBaseType()
                         : nullptr;
      if (Composite)
        append_range(Work, Composite->getElements());
    }
    if (Next && Chain.contains(Next))
      return true;
  }
  return false;
}

/// The verifier accepts such a type, and the DWARF writer then spins.
static bool hasEndlessDebugType(const Module &M) {
  DenseSet<const Metadata *> Seen;
  for (const Function &F : M)
    for (const Instruction &I : instructions(F))
      for (const DbgVariableRecord &R : filterDbgVars(I.getDbgRecordRange()))
        if (isEndless(R.getVariable()->getRawType(), Seen))
          return true;
  SmallVector<DIGlobalVariableExpression *> Statics;
  for (const GlobalVariable &GV : M.globals())
    GV.getDebugInfo(Statics);
  return any_of(Statics, [&](const DIGlobalVariableExpression *Static) {
    return isEndless(Static->getVariable()->getRawType(), Seen);
  });
}

void verifyImported(Module &M, Diagnostics &Diag) {
  TimeTraceScope Timer("Verify");
  std::string Files = allFiles(M);
  Activity Doing(Activity::Reading, Files);
  limitScopes(M);
  std::string Faults;
  raw_string_ostream OS(Faults);
  bool BadDebugInfo = false;
  bool Broken = verifyModule(M, &OS, &BadDebugInfo);
  if (!Broken && !BadDebugInfo && hasEndlessDebugType(M)) {
    BadDebugInfo = true;
    Faults = "a type is defined as itself";
  }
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

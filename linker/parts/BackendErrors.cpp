#include "linker/parts/BackendErrors.h"
#include "passes/utils/Locator.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Function.h"
#include "llvm/IR/LLVMContext.h"

using namespace llvm;

namespace ptxforge {

static std::string describe(const DiagnosticInfo &Info) {
  if (const auto *Refusal = dyn_cast<DiagnosticInfoUnsupported>(&Info))
    return "LLVM cannot lower this: " + printable(Refusal->getMessage().str()) +
           note("in " + nameAndFile(Refusal->getFunction()));
  std::string Text;
  raw_string_ostream OS(Text);
  DiagnosticPrinterRawOStream Printer(OS);
  Info.print(Printer);
  std::string Doing = currentActivity();
  return "LLVM cannot lower this: " + printable(StringRef(Text).rtrim()) +
         (Doing.empty() ? "" : note("while " + Doing)) +
         note("in code from " + notedModuleNames());
}

void collectErrors(LLVMContext &Context, std::vector<std::string> &Messages) {
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Info, void *List) {
        // Its warnings are about optimizations that a pragma asked for.
        if (Info->getSeverity() == DS_Error)
          static_cast<std::vector<std::string> *>(List)->push_back(
              describe(*Info));
      },
      &Messages);
}

} // namespace ptxforge

#include "driver/rust/RustModules.h"
#include "linker/input/ReadModule.h"
#include "passes/prepare/Frontends.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"

using namespace llvm;

namespace ptxforge {

static std::string bitcodeOf(const Module &M) {
  std::string Bytes;
  raw_string_ostream OS(Bytes);
  WriteBitcodeToFile(M, OS);
  return Bytes;
}

static Error unreadable(StringRef Name, Error E) {
  return failure("cannot read what rustc made of " + printable(Name) + ": " +
                 toString(std::move(E)));
}

Expected<std::string> prepareRustBitcode(MemoryBufferRef Bitcode) {
  StringRef Name = Bitcode.getBufferIdentifier();
  Activity Doing(Activity::Reading, Name);
  LLVMContext Context;
  Expected<std::unique_ptr<Module>> M =
      getLazyBitcodeModule(Bitcode, Context, /*ShouldLazyLoadMetadata=*/true);
  if (!M)
    return unreadable(Name, M.takeError());
  if (!prepareRust(**M))
    return Bitcode.getBuffer().str();
  if (Error E = (*M)->materializeAll())
    return unreadable(Name, std::move(E));
  return bitcodeOf(**M);
}

Expected<std::string> makeRustObject(ArrayRef<Input> Modules, const Gpu &G) {
  LLVMContext Context;
  std::string Cause;
  Context.setDiagnosticHandlerCallBack(
      [](const DiagnosticInfo *Info, void *Text) {
        raw_string_ostream OS(*static_cast<std::string *>(Text));
        DiagnosticPrinterRawOStream Printer(OS);
        if (Info->getSeverity() == DS_Error)
          Info->print(Printer);
      },
      &Cause);
  std::unique_ptr<Module> All;
  for (const Input &In : Modules) {
    Expected<std::unique_ptr<Module>> M =
        parseBitcodeFile(MemoryBufferRef(*In.Contents, In.Path), Context);
    if (!M)
      return unreadable(In.Path, M.takeError());
    if (!All)
      All = std::move(*M);
    else if (Linker::linkModules(*All, std::move(*M)))
      return failure("cannot join the modules of " + printable(In.Path) + ": " +
                     printable(Cause));
  }
  Constant *Zero = ConstantInt::get(Type::getInt8Ty(Context), 0);
  All->insertGlobalVariable(new GlobalVariable(
      Zero->getType(), /*isConstant=*/true, GlobalValue::InternalLinkage, Zero,
      RustObjectStamp + G.Name + "."));
  return bitcodeOf(*All);
}

/// Names are plain text in bitcode, so the stamp is found without parsing, in
/// archives too.
const Gpu *findRustStamp(StringRef Bytes) {
  return findGpu(Bytes.split(RustObjectStamp).second.split('.').first);
}

} // namespace ptxforge

#include "driver/rust/RustModules.h"
#include "linker/input/ReadModule.h"
#include "passes/prepare/Frontends.h"
#include "passes/prepare/Signatures.h"
#include "passes/utils/IRUtils.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Bitcode/BitcodeReader.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/DiagnosticPrinter.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/Linker.h"
#include "llvm/Object/ArchiveWriter.h"
#include <deque>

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

Error readRustSignatures(const Input &Module, Signatures &Found) {
  Activity Doing(Activity::Reading, Module.Path);
  LLVMContext Context;
  auto M = getLazyBitcodeModule({*Module.Contents, Module.Path}, Context,
                                /*ShouldLazyLoadMetadata=*/true);
  if (!M)
    return unreadable(Module.Path, M.takeError());
  for (Function &F : **M)
    if (Error E = isKernel(F) ? F.materialize() : Error::success())
      return unreadable(Module.Path, std::move(E));
  readSignatures(**M, Found);
  return Error::success();
}

Error prepareStdRlib(const std::string &Path) {
  std::unique_ptr<MemoryBuffer> File;
  std::unique_ptr<object::Archive> Rlib;
  if (Error E = readFile(Path).moveInto(File))
    return E;
  if (Error E = object::Archive::create(*File).moveInto(Rlib))
    return E;
  std::deque<std::string> Rewritten;
  std::vector<NewArchiveMember> Members;
  Error Status = Error::success();
  for (const object::Archive::Child &Child : Rlib->children(Status)) {
    MemoryBufferRef Member;
    if (Error E = Child.getMemoryBufferRef().moveInto(Member))
      return joinErrors(std::move(Status), std::move(E));
    if (identify_magic(Member.getBuffer()) == file_magic::bitcode) {
      LLVMContext Context;
      Expected<std::unique_ptr<Module>> M = parseBitcodeFile(Member, Context);
      if (!M)
        return joinErrors(std::move(Status), unreadable(Path, M.takeError()));
      prepareStd(**M);
      Member = {Rewritten.emplace_back(bitcodeOf(**M)),
                Member.getBufferIdentifier()};
    }
    Members.emplace_back(Member);
  }
  if (Status)
    return Status;
  return writeRustArchive(Path, Members);
}

Error writeRustArchive(const std::string &Path,
                       ArrayRef<NewArchiveMember> Members) {
  auto Bytes = writeArchiveToBuffer(Members, SymtabWritingMode::NormalSymtab,
                                    object::Archive::K_GNU,
                                    /*Deterministic=*/true, /*Thin=*/false);
  if (!Bytes)
    return Bytes.takeError();
  return writeFiles({{Path, (*Bytes)->getBuffer().str()}});
}

static std::string textOf(RustStamp Stamp) {
  return (RustObjectStamp + Stamp.For->Name + "." +
          (Stamp.UsesStd ? "with-std." : ""))
      .str();
}

Expected<std::string> makeRustObject(ArrayRef<Input> Modules, RustStamp Stamp) {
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
    if (In.IsUnprepared)
      prepareRust(**M);
    if (!All)
      All = std::move(*M);
    else if (Linker::linkModules(*All, std::move(*M)))
      return failure("cannot join the modules of " + printable(In.Path) + ": " +
                     printable(Cause));
  }
  Constant *Zero = ConstantInt::get(Type::getInt8Ty(Context), 0);
  All->insertGlobalVariable(
      new GlobalVariable(Zero->getType(), /*isConstant=*/true,
                         GlobalValue::InternalLinkage, Zero, textOf(Stamp)));
  return bitcodeOf(*All);
}

/// Names are plain text in bitcode, so the stamp is found without parsing, in
/// archives too.
RustStamp findRustStamp(StringRef Bytes) {
  const Gpu *G = findGpu(Bytes.split(RustObjectStamp).second.split('.').first);
  return {G, G && Bytes.contains(textOf({G, /*UsesStd=*/true}))};
}

} // namespace ptxforge

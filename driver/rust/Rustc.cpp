// A .rs file is the root of a crate, which rustc compiles in a scratch folder.
//
// Only rustc can tell whether the crate needs std or #[kernel], or has a
// `main`. So the text gives a guess, and where rustc says that it was wrong,
// there is a second run.

#include "driver/rust/KernelAttribute.h"
#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustOptions.h"
#include "driver/rust/StdLibrary.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

static std::string crateName(StringRef Path) {
  std::string Name = sys::path::stem(Path).str();
  std::ranges::replace_if(Name, [](char C) { return !isAlnum(C); }, '_');
  return Name;
}

/// All of the command but for the kind of crate, and its libraries.
static Expected<Command> rustcCommand(const std::string &Path, StringRef Source,
                                      CrateIdentity Identity,
                                      const std::string &Folder,
                                      const RustToolchain &Rust, const Job &J) {
  Command Cmd = Rust.rustc(Rust.sysroot());
  SmallString<128> Here;
  if (std::error_code Code = sys::fs::real_path(".", Here))
    return failure("cannot find the working folder: " + Code.message());
  append_values(Cmd.Args, Path.starts_with('-') ? "./" + Path : Path,
                "--emit=llvm-bc,dep-info", "-Zbinary-dep-depinfo",
                "-Ccodegen-units=1", "--out-dir=" + Folder,
                "--edition=" + J.ForRust.Edition,
                // Symbols and debug info must not depend on the folder.
                "-Cmetadata=" + digest({Identity.ByText ? Source.str() : "",
                                        utostr(Identity.Place)}),
                "--remap-path-prefix=" + std::string(Here) + "=");
  std::vector<std::string> Flags = userFlags(J);
  if (!Source.contains("#![crate_name") &&
      !StringRef(join(Flags, " ")).contains("--crate-name"))
    Cmd.Args.push_back("--crate-name=" + crateName(Path));
  // Only people read the names of values.
  if (!J.C.emitsIR() && !J.C.SaveTemps)
    Cmd.Args.emplace_back("-Zfewer-names");
  append_range(Cmd.Args, Flags);
  return Cmd;
}

/// As a function, a macro or an import.
static bool namesMain(StringRef Source) {
  return any_of(drop_begin(split(Source, "main")), [](StringRef Rest) {
    return Rest.ltrim().take_front().find_first_of("(!;") == 0;
  });
}

/// Returns whether the crate was compiled with std.
static Expected<bool> runRustc(const Command &Common, const std::string &Path,
                               StringRef Source, const RustToolchain &Rust,
                               const Job &J) {
  StdLibrary Std(Rust, J);
  bool IsTest = J.ForRust.Test;
  bool UsesStd = IsTest || (!Source.contains("no_std") && Std.isBuilt());
  bool MayHaveMain = namesMain(Source);
  bool UsesAttribute = namesKernelAttribute(Source);
  while (true) {
    Command Cmd = Common;
    std::vector<std::string> DeviceCrate = {"--extern=ptxforge=" +
                                            Rust.deviceCrate()};
    if (UsesAttribute)
      if (Error E = flagsForKernelAttribute(Rust, J).moveInto(DeviceCrate))
        return E;
    append_range(Cmd.Args, DeviceCrate);
    bool IsProgram = UsesStd && MayHaveMain && !IsTest;
    if (IsTest)
      Cmd.Args.emplace_back("--test");
    else
      Cmd.Args.emplace_back(IsProgram ? "--crate-type=bin"
                                      : "--crate-type=rlib");
    if (UsesStd) {
      if (Error E = Std.ensure())
        return E;
      append_range(Cmd.Args, Std.flags());
    }
    bool LacksAttribute = false, IsWrongKind = false;
    Expected<Outcome> Done = Rust.compile(Cmd, Path, [&](StringRef Errors) {
      LacksAttribute = !UsesAttribute && missesKernelAttribute(Errors);
      // The code says that there is no `main`.
      IsWrongKind =
          UsesStd ? IsProgram && Errors.contains("E0601") : missesStd(Errors);
      return LacksAttribute || IsWrongKind;
    });
    if (!Done)
      return Done.takeError();
    if (!LacksAttribute && !IsWrongKind)
      return UsesStd;
    UsesAttribute |= LacksAttribute;
    if (IsWrongKind) {
      MayHaveMain &= !IsProgram;
      UsesStd = true;
    }
  }
}

Expected<Compiled> compileRustFile(const std::string &Path,
                                   CrateIdentity Identity,
                                   const RustToolchain &Rust, const Job &J) {
  Compiled Result;
  std::unique_ptr<MemoryBuffer> Bitcode, Source;
  if (Error E = readFile(Path).moveInto(Source))
    return E;
  {
    Expected<ScratchFolder> Scratch = ScratchFolder::create();
    if (!Scratch)
      return Scratch.takeError();
    Expected<Command> Cmd = rustcCommand(Path, Source->getBuffer(), Identity,
                                         Scratch->path(), Rust, J);
    if (!Cmd)
      return Cmd.takeError();
    if (Error E = runRustc(*Cmd, Path, Source->getBuffer(), Rust, J)
                      .moveInto(Result.UsesStd))
      return E;
    if (J.DryRun) {
      Result.Modules.push_back({Path});
      return Result;
    }
    for (const std::string &Product : listFolder(Scratch->path())) {
      if (Product.ends_with(".d"))
        Result.FilesRead = readDepInfo(Product);
      else if (Product.ends_with(".bc"))
        if (Error E = readFile(Product).moveInto(Bitcode))
          return E;
    }
  }
  if (!Bitcode)
    return failure("rustc wrote no bitcode for " + printable(Path));
  if (Error E = addModule(Result, Path, Bitcode->getBuffer()))
    return E;
  return Result;
}

} // namespace ptxforge

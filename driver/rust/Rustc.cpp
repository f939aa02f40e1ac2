// A .rs file is the root of a crate, which rustc compiles in a scratch folder.

#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustOptions.h"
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
    Command Cmd = Rust.rustc(Rust.sysroot());
    SmallString<128> Here;
    if (std::error_code Code = sys::fs::real_path(".", Here))
      return failure("cannot find the working folder: " + Code.message());
    append_values(Cmd.Args, Path.starts_with('-') ? "./" + Path : Path,
                  "--crate-type=rlib", "--emit=llvm-bc,dep-info",
                  "-Zbinary-dep-depinfo", "-Ccodegen-units=1",
                  "--out-dir=" + Scratch->path(),
                  "--edition=" + J.ForRust.Edition,
                  "--extern=ptxforge=" + Rust.deviceCrate(),
                  // Symbols and debug info must not depend on the folder.
                  "-Cmetadata=" +
                      digest({Identity.ByText ? Source->getBuffer().str() : "",
                              utostr(Identity.Place)}),
                  "--remap-path-prefix=" + std::string(Here) + "=");
    std::vector<std::string> Flags = userFlags(J);
    if (!Source->getBuffer().contains("#![crate_name") &&
        !StringRef(join(Flags, " ")).contains("--crate-name"))
      Cmd.Args.push_back("--crate-name=" + crateName(Path));
    append_range(Cmd.Args, Flags);
    if (Error E = Rust.compile(Cmd, Path).takeError())
      return E;
    if (J.DryRun)
      return Compiled{{{Path}}, {}};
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

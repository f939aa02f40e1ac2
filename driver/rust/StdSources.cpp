#include "driver/rust/StdSources.h"
#include "driver/rust/RustToolchain.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

/// cargo writes a lock file in one way, with the version after the name.
static StringRef lockedVersion(StringRef Lock, StringRef Package) {
  return Lock.split(("name = \"" + Package + "\"\nversion = \"").str())
      .second.split('"')
      .first;
}

/// Has cargo fetch the dependencies in \p Manifest, from wherever the user's
/// configuration says, and notes their folders.
static Error fetch(const std::string &Manifest, StringMap<std::string> &Folders,
                   const Job &J) {
  Expected<ScratchFolder> Scratch = ScratchFolder::create();
  if (!Scratch)
    return Scratch.takeError();
  if (Error E = writeFiles({{Scratch->file("Cargo.toml"), Manifest}}))
    return E;
  Command Cmd{{programFromEnvironment("CARGO", "cargo"), "metadata",
               "--format-version=1",
               "--manifest-path=" + Scratch->file("Cargo.toml")}};
  if (!J.announce(Cmd.str()))
    return Error::success();
  std::string Why =
      note("this rust-src has no vendor folder, so cargo is asked "
           "for them, once") +
      help("let cargo reach its registry, or put #![no_std] at "
           "the top of the crate");
  Expected<Outcome> Done = run(Cmd);
  if (!Done)
    return failure(toString(Done.takeError()) + Why);
  std::optional<json::Value> Parsed =
      expectedToOptional(json::parse(Done->Output));
  const json::Object *Metadata = Parsed ? Parsed->getAsObject() : nullptr;
  const json::Array *Packages =
      Metadata ? Metadata->getArray("packages") : nullptr;
  if (!Packages) {
    J.Diag.forward(Done->Errors);
    return failure("cannot fetch the crates that std depends on" + Why);
  }
  for (const json::Value &Package : *Packages)
    if (const json::Object *Fields = Package.getAsObject())
      Folders[Fields->getString("name").value_or("")] = sys::path::parent_path(
          Fields->getString("manifest_path").value_or(""));
  return Error::success();
}

Expected<StringMap<std::string>> findStdPackages(const std::string &Library,
                                                 ArrayRef<StringRef> Packages,
                                                 const Job &J) {
  std::unique_ptr<MemoryBuffer> Lock;
  if (Error E = readFile(joinPath(Library, "Cargo.lock")).moveInto(Lock))
    return E;
  StringMap<std::string> Folders;
  std::string Missing;
  for (StringRef Package : Packages) {
    StringRef Version = lockedVersion(Lock->getBuffer(), Package);
    if (Version.empty())
      return failure("the Cargo.lock in " + printable(Library) + " lacks " +
                     Package +
                     help("std is known to build with Rust 1.95 to 1.99"));
    Folders[Package] = joinPath(Library, "vendor/" + Package + "-" + Version);
    if (!sys::fs::exists(Folders[Package]))
      Missing += (Package + " = { version = \"=" + Version +
                  "\", default-features = false }\n")
                     .str();
  }
  if (!Missing.empty())
    if (Error E = fetch("[package]\nname = \"for-std\"\nedition = \"2024\"\n"
                        "[lib]\npath = \"lib.rs\"\n[workspace]\n"
                        "[dependencies]\n" +
                            Missing,
                        Folders, J))
      return E;
  return Folders;
}

} // namespace ptxforge

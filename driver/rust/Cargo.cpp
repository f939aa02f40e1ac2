// A package is built by cargo, in a folder of the cache.

#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustOptions.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace ptxforge {

static Error addRlib(Compiled &Result, StringRef Path, StringRef Name) {
  std::unique_ptr<MemoryBuffer> File;
  std::unique_ptr<object::Archive> Rlib;
  if (Error E = readFile(Path).moveInto(File))
    return E;
  if (Error E = object::Archive::create(*File).moveInto(Rlib))
    return E;
  Error Status = Error::success();
  for (const object::Archive::Child &Member : Rlib->children(Status)) {
    Expected<StringRef> Bytes = Member.getBuffer();
    if (!Bytes)
      return joinErrors(std::move(Status), Bytes.takeError());
    if (identify_magic(*Bytes) == file_magic::bitcode)
      if (Error E = addModule(Result, Name, *Bytes))
        return joinErrors(std::move(Status), std::move(E));
  }
  return Status;
}

/// Takes the rlibs for the GPU from the lines of JSON that cargo printed.
static Expected<Compiled> collectArtifacts(StringRef Messages,
                                           StringRef RootManifest,
                                           StringRef GpuFolder) {
  // By name, since cargo reports them in the order in which they finish.
  std::multimap<std::string, std::string> Rlibs;
  std::string Root;
  Compiled Result;
  for (StringRef Line : split(Messages, '\n')) {
    std::optional<json::Value> Message = expectedToOptional(json::parse(Line));
    const json::Object *Artifact = Message ? Message->getAsObject() : nullptr;
    const json::Array *Files =
        Artifact ? Artifact->getArray("filenames") : nullptr;
    if (!Files)
      continue;
    StringRef Package = Artifact->getString("package_id").value_or("");
    StringRef Manifest = Artifact->getString("manifest_path").value_or("");
    if (Package.starts_with("path+"))
      Result.FilesRead.emplace_back(Manifest);
    for (const json::Value &File : *Files) {
      StringRef Path = File.getAsString().value_or("");
      if (!Path.starts_with(GpuFolder) || !Path.ends_with(".rlib"))
        continue;
      // From a configured build-std. Ours is linked instead, and lazily.
      if (sys::path::filename(Path).starts_with("libcompiler_builtins-"))
        continue;
      if (sys::fs::equivalent(Manifest, RootManifest))
        Root = Path;
      Rlibs.emplace(sys::path::stem(Path).split('-').first.str() + " " +
                        Package.rsplit('#').second.str(),
                    Path);
    }
  }
  if (Root.empty())
    return failure("cargo built no library for the GPU");
  sort(Result.FilesRead);
  append_range(Result.FilesRead,
               readDepInfo(StringRef(Root).drop_back(4).str() + "d"));
  if (Error E = addRlib(Result, Root, sys::path::filename(Root)))
    return E;
  for (const auto &[Name, Path] : Rlibs)
    if (Path != Root)
      if (Error E = addRlib(Result, Path,
                            StringRef(Name).split(' ').first.str() + ".rlib"))
        return E;
  return Result;
}

/// Cargo.lock is beside the manifest, or beside that of its workspace.
static std::optional<std::string> findLockFile(StringRef Manifest) {
  for (StringRef Folder = sys::path::parent_path(Manifest); !Folder.empty();
       Folder = sys::path::parent_path(Folder))
    if (std::string Lock = joinPath(Folder, "Cargo.lock");
        sys::fs::exists(Lock))
      return Lock;
  return std::nullopt;
}

Expected<Compiled> compileCargoPackage(const std::string &Manifest,
                                       const RustToolchain &Rust,
                                       const Job &J) {
  if (Error E = readFile(Manifest).takeError())
    return E;
  std::string Inherited = sys::Process::GetEnv("RUSTFLAGS").value_or("");
  std::vector<std::string> Flags;
  for (StringRef Flag : split(Inherited, ' '))
    if (!Flag.empty())
      Flags.emplace_back(Flag);
  append_range(Flags, Rust.flags());
  append_range(Flags, userFlags(J));
  // Debug info must not depend on the folder.
  Flags.emplace_back("-Zremap-cwd-prefix=.");

  std::string Path = absolutePath(Manifest);
  Command Cmd{.Args = {programFromEnvironment("CARGO", "cargo"), "rustc",
                       "--manifest-path=" + Path, "--lib", "--crate-type=rlib",
                       "--target=" + TargetTriple.str(),
                       "--message-format=json-render-diagnostics"},
              .Env = {"CARGO_ENCODED_RUSTFLAGS=" + join(Flags, "\x1f")}};
  // For rustc alone: a stable cargo would wake a configured build-std.
  Cmd.Args.emplace_back("--config=env.RUSTC_BOOTSTRAP='1'");
  if (J.C.Passes.optimizes())
    Cmd.Args.emplace_back("--release");
  for (const std::string &List : J.ForRust.Features)
    Cmd.Args.push_back("--features=" + List);
  if (J.ForRust.AllFeatures)
    Cmd.Args.emplace_back("--all-features");
  if (J.ForRust.NoDefaultFeatures)
    Cmd.Args.emplace_back("--no-default-features");
  // A folder for each configuration: none evicts another, and a build script
  // that runs ptxcc does not wait for its own cargo's lock.
  std::string Folder = J.TheCache.folder("cargo", {Cmd.str()});
  Cmd.Args.push_back("--target-dir=" + Folder);

  Expected<Outcome> Done = Rust.compile(Cmd, Manifest);
  if (!Done)
    return Done.takeError();
  if (J.DryRun)
    return Compiled{{{Manifest}}, {}};
  Expected<Compiled> Result =
      collectArtifacts(Done->Output, Path, joinPath(Folder, TargetTriple));
  if (std::optional<std::string> Lock = findLockFile(Path); Result && Lock)
    Result->FilesRead.push_back(*Lock);
  return Result;
}

} // namespace ptxforge

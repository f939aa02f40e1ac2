// A package is built by cargo, in a folder of the cache.

#include "driver/rust/CargoArtifacts.h"
#include "driver/rust/CargoConfig.h"
#include "driver/rust/CargoFolder.h"
#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustOptions.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace ptxforge {

namespace {
struct Workspace {
  std::string Root;
  /// As --package takes them. An empty one stands for the manifest's own.
  std::vector<std::string> Packages;
};
} // namespace

/// A macro is no library for the GPU.
static bool hasLibrary(const json::Object &Package) {
  const json::Array *Targets = Package.getArray("targets");
  return Targets && any_of(*Targets, [](const json::Value &Target) {
           const json::Object *Fields = Target.getAsObject();
           const json::Array *Kinds =
               Fields ? Fields->getArray("kind") : nullptr;
           return Kinds && any_of(*Kinds, [](const json::Value &Kind) {
                    return Kind.getAsString().value_or("").ends_with("lib");
                  });
         });
}

static Expected<Workspace> readWorkspace(const std::string &Manifest,
                                         const Job &J) {
  Expected<std::string> Text =
      askCargo({"metadata", "--no-deps", "--format-version=1",
                "--manifest-path=" + absolutePath(Manifest)},
               Manifest, J);
  if (!Text)
    return Text.takeError();
  std::optional<json::Value> Parsed = expectedToOptional(json::parse(*Text));
  const json::Object *Metadata = Parsed ? Parsed->getAsObject() : nullptr;
  const json::Array *Members =
      Metadata ? Metadata->getArray("packages") : nullptr;
  const json::Array *Defaults =
      Members ? Metadata->getArray("workspace_default_members") : nullptr;
  if (!Defaults)
    return failure("cargo could not read " + printable(Manifest));
  Workspace W{Metadata->getString("workspace_root").value_or("").str(),
              J.ForRust.Packages};
  if (!W.Packages.empty())
    return W;

  // As for `cargo build`, a virtual workspace stands for its default members.
  for (const json::Value &Member : *Members) {
    const json::Object *Package = Member.getAsObject();
    if (!Package)
      continue;
    if (sys::fs::equivalent(Package->getString("manifest_path").value_or(""),
                            Manifest))
      return Workspace{W.Root, {""}};
    StringRef Id = Package->getString("id").value_or("");
    if (is_contained(*Defaults, json::Value(Id)) && hasLibrary(*Package))
      W.Packages.emplace_back(Id);
  }
  if (W.Packages.empty())
    return failure(printable(Manifest) +
                   ": no default member of the workspace has a library" +
                   help("name a package with -p"));
  return W;
}

static Command cargoCommand(const std::string &Manifest,
                            const CargoConfig &Config,
                            const std::string &Folder,
                            const RustToolchain &Rust, const Job &J) {
  std::vector<std::string> Flags = Config.RustFlags;
  append_range(Flags, Rust.flags());
  append_range(Flags, userFlags(J));
  // Debug info must not depend on the folder.
  Flags.emplace_back("-Zremap-cwd-prefix=.");
  // cargo watches the flags, but not the sysroot, which may have been rebuilt.
  Flags.push_back("--cfg=ptxforge_sysroot_" + checksumOfEntry(Rust.sysroot()));

  Command Cmd{.Args = {programFromEnvironment("CARGO", "cargo"), "rustc",
                       "--manifest-path=" + Manifest, "--lib",
                       "--crate-type=rlib", "--target=" + TargetTriple.str(),
                       "--message-format=json-render-diagnostics",
                       "--target-dir=" + Folder,

                       // No path is below this, so all stay absolute.
                       "--config=build.dep-info-basedir='/dev/null'"},
              .Env = {"CARGO_ENCODED_RUSTFLAGS=" + join(Flags, "\x1f")}};
  // In this setting, braces would be taken for a variable.
  if (Folder.find_first_of("{}") == std::string::npos && json::isUTF8(Folder))
    Cmd.Args.push_back(
        formatv("--config=build.build-dir={0}", json::Value(Folder)));
  // For rustc alone: a stable cargo would wake a configured build-std. The
  // setting yields to the environment.
  Cmd.Args.emplace_back("--config=env.RUSTC_BOOTSTRAP='1'");
  if (sys::Process::GetEnv("RUSTC_BOOTSTRAP").value_or("1") != "1")
    Cmd.Env.emplace_back("RUSTC_BOOTSTRAP");
  if (J.C.Passes.optimizes())
    Cmd.Args.emplace_back("--release");
  for (const std::string &List : J.ForRust.Features)
    Cmd.Args.push_back("--features=" + List);
  if (J.ForRust.AllFeatures)
    Cmd.Args.emplace_back("--all-features");
  if (J.ForRust.NoDefaultFeatures)
    Cmd.Args.emplace_back("--no-default-features");
  return Cmd;
}

/// Each library once, be it asked for, a dependency, or both.
static Expected<Compiled> joinBuilds(ArrayRef<CargoArtifacts> Builds) {
  StringSet<> Covered, Added;
  for (const CargoArtifacts &Build : Builds)
    for (const auto &[Name, Library] : Build.Dependencies)
      Covered.insert(Library.Manifest);
  Compiled Result;
  for (const CargoArtifacts &Build : Builds) {
    append_range(Result.FilesRead, Build.FilesRead);
    append_range(Result.FilesWatched, Build.FilesWatched);
    if (!Covered.insert(Build.Root.Manifest).second)
      continue;
    SmallVector<const CargoLibrary *> Libraries = {&Build.Root};
    for (const auto &[Name, Library] : Build.Dependencies)
      if (Added.insert(Library.Path).second)
        Libraries.push_back(&Library);
    for (const CargoLibrary *Library : Libraries) {
      std::string Name =
          sys::path::stem(Library->Path).split('-').first.str() + ".rlib";
      for (const std::string &Bitcode : Library->Members)
        if (Error E = addModule(Result, Name, Bitcode))
          return E;
    }
  }
  return Result;
}

Expected<Compiled> compileCargoPackage(const std::string &Manifest,
                                       const RustToolchain &Rust,
                                       const Job &J) {
  std::string Path = absolutePath(Manifest);
  Workspace W;
  CargoConfig Config;
  if (Error E = readWorkspace(Manifest, J).moveInto(W))
    return E;
  if (Error E = readCargoConfig(Path, Rust, J).moveInto(Config))
    return E;
  // cargo keeps builds with other flags apart, and they share the host's
  // crates. A build script that runs ptxcc on another package gets a folder of
  // its own.
  std::vector<std::string> Key = W.Packages;
  Key.push_back(Path);
  CacheEntry Folder(J.TheCache.folder("cargo", Key));

  std::vector<CargoArtifacts> Builds;
  auto Build = [&](std::vector<std::string> &Watched) -> Error {
    for (const std::string &Package : W.Packages) {
      Command Cmd = cargoCommand(Path, Config, Folder.path(), Rust, J);
      if (!Package.empty())
        Cmd.Args.push_back("--package=" + Package);
      bool IsGuess = W.Packages.size() > 1 && J.ForRust.Packages.empty();
      Expected<Outcome> Done = Rust.compile(
          Cmd, Manifest + (IsGuess ? "; -p chooses among its packages" : ""));
      if (!Done)
        return Done.takeError();
      if (J.DryRun)
        continue;
      if (Error E = readArtifacts(Done->Output, Folder.path(), J.C.Output)
                        .moveInto(Builds.emplace_back()))
        return E;
      append_range(Watched, Builds.back().FilesWatched);
    }
    return Error::success();
  };
  std::vector<std::string> Unused;
  if (Error E = J.DryRun ? Build(Unused)
                         : buildInCargoFolder(Folder, W.Root, J.Diag, Build))
    return E;
  if (J.DryRun)
    return Compiled{{{Manifest}}, {}};
  Expected<Compiled> Result = joinBuilds(Builds);
  if (!Result)
    return Result;
  for (StringRef Name : {"Cargo.toml", "Cargo.lock"})
    if (std::string File = joinPath(W.Root, Name); sys::fs::exists(File))
      Result->FilesRead.push_back(File);
  append_range(Result->FilesRead, Config.FilesRead);
  return Result;
}

} // namespace ptxforge

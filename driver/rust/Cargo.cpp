// A package is built by cargo, in a folder of the cache.

#include "driver/rust/CargoArtifacts.h"
#include "driver/rust/CargoConfig.h"
#include "driver/rust/CargoFolder.h"
#include "driver/rust/CargoWorkspace.h"
#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustOptions.h"
#include "driver/rust/StdLibrary.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"

using namespace llvm;

namespace ptxforge {

static Command cargoCommand(const std::string &Manifest,
                            ArrayRef<std::string> Packages,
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

  bool IsOne = Packages.size() == 1;
  Command Cmd{.Args = {programFromEnvironment("CARGO", "cargo"),
                       IsOne ? "rustc" : "build", "--manifest-path=" + Manifest,
                       "--lib", "--target=" + TargetTriple.str(),
                       "--message-format=json-render-diagnostics",
                       "--target-dir=" + Folder,
                       // No path is below this, so all stay absolute.
                       "--config=build.dep-info-basedir='/dev/null'"},
              .Env = {"CARGO_ENCODED_RUSTFLAGS=" + join(Flags, "\x1f")}};
  append_range(Cmd.Env, Config.ForeignVariables);
  if (IsOne)
    Cmd.Args.emplace_back("--crate-type=rlib");
  for (const std::string &Package : Packages)
    if (!Package.empty())
      Cmd.Args.push_back("--package=" + Package);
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

static std::string shortName(const CargoLibrary &Library) {
  return sys::path::stem(Library.Path).split('-').first.str() + ".rlib";
}

/// One run of cargo unifies features, but several runs do not.
static Error validateFeatures(ArrayRef<CargoArtifacts> Builds) {
  StringMap<StringRef> Features;
  for (const CargoArtifacts &Build : Builds)
    for (const auto *Libraries : {&Build.Roots, &Build.Dependencies})
      for (const auto &[Name, Library] : *Libraries) {
        StringRef First =
            Features.try_emplace(Library.Manifest, Library.Features)
                .first->second;
        if (First != Library.Features)
          return failure(
              "the packages need " + printable(shortName(Library)) +
              " with different features: [" + printable(First) + "] and [" +
              printable(Library.Features) + "]" +
              help("cargo unifies them only if each package's crate-type is "
                   "\"lib\"; or build one package at a time, with -p"));
      }
  return Error::success();
}

/// Each library once, be it asked for, a dependency, or both.
static Expected<Compiled> joinBuilds(ArrayRef<CargoArtifacts> Builds) {
  if (Error E = validateFeatures(Builds))
    return E;
  StringSet<> Covered, Added;
  for (const CargoArtifacts &Build : Builds)
    for (const auto &[Name, Library] : Build.Dependencies)
      Covered.insert(Library.Manifest);
  Compiled Result;
  SmallVector<const CargoLibrary *> Libraries;
  for (const CargoArtifacts &Build : Builds) {
    append_range(Result.FilesRead, Build.FilesRead);
    append_range(Result.FilesWatched, Build.FilesWatched);
    size_t Before = Libraries.size();
    for (const auto &[Name, Root] : Build.Roots)
      if (Covered.insert(Root.Manifest).second)
        Libraries.push_back(&Root);
    if (Libraries.size() == Before)
      continue;
    for (const auto &[Name, Library] : Build.Dependencies)
      if (Added.insert(Library.Path).second)
        Libraries.push_back(&Library);
  }
  for (const CargoLibrary *Library : Libraries)
    for (const std::string &Bitcode : Library->Members)
      if (Error E = addModule(Result, shortName(*Library), Bitcode))
        return E;
  return Result;
}

Expected<Compiled> compileCargoPackage(const std::string &Manifest,
                                       const RustToolchain &Rust,
                                       const Job &J) {
  if (J.ForRust.Test)
    return failure("--test takes a .rs file, not " + printable(Manifest) +
                   help("for a package, run `cargo ptx test`"));
  std::string Path = absolutePath(Manifest);
  CargoWorkspace W;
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

  // A build script may probe for std, so it is offered only once a crate has
  // failed without it. A file remembers that, to spare later runs the failure.
  std::string StdMark = Folder.path() + ".std";
  bool UsesStd = sys::fs::exists(StdMark), MissesStd = false;
  std::vector<CargoArtifacts> Builds;
  auto BuildAll = [&](std::vector<std::string> &Watched) -> Error {
    Builds.clear();
    if (UsesStd) {
      StdLibrary Std(Rust, J);
      if (Error E = Std.ensure())
        return E;
      append_range(Config.RustFlags, Std.flags());
      Config.RustFlags.push_back("--cfg=ptxforge_std_" + Std.checksum());
    }
    size_t AtOnce = W.BuildsAtOnce ? W.Packages.size() : 1;
    for (size_t At = 0; At < W.Packages.size(); At += AtOnce) {
      Command Cmd = cargoCommand(Path, ArrayRef(W.Packages).slice(At, AtOnce),
                                 Config, Folder.path(), Rust, J);
      bool IsGuess = W.Packages.size() > 1 && J.ForRust.Packages.empty();
      Expected<Outcome> Done = Rust.compile(
          Cmd, Manifest + (IsGuess ? "; -p chooses among its packages" : ""),
          [&](StringRef Errors) {
            return MissesStd = !UsesStd && missesStd(Errors);
          });
      if (!Done || Done->Status != 0)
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
  auto Build = [&](std::vector<std::string> &Watched) -> Error {
    if (Error E = BuildAll(Watched); E || !MissesStd)
      return E;
    UsesStd = true;
    if (Error E = BuildAll(Watched))
      return E;
    return writeFiles({{StdMark, ""}});
  };
  std::vector<std::string> Unused;
  if (Error E = J.DryRun ? Build(Unused)
                         : buildInCargoFolder(Folder, W.Root, J.Diag, Build))
    return E;
  if (J.DryRun)
    return Compiled{{{Manifest}}, {}, {}, UsesStd};
  Expected<Compiled> Result = joinBuilds(Builds);
  if (!Result)
    return Result;
  for (StringRef Name : {"Cargo.toml", "Cargo.lock"})
    if (std::string File = joinPath(W.Root, Name); sys::fs::exists(File))
      Result->FilesRead.push_back(File);
  Result->UsesStd = UsesStd;
  append_range(Result->FilesRead, Config.FilesRead);
  append_range(Result->FilesWatched, W.FilesWatched);
  return Result;
}

} // namespace ptxforge

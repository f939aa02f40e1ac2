// std has no layer for GPUs, and rust-src is not ours to edit. So std is built
// as if for Motor OS, whose layer leaves all work to one crate, and that crate
// is ours: see runtime/device/rust/std. Users' crates see no such `cfg`.
//
// std has a cache entry of its own, beside core's, so that no_std code neither
// waits for it nor can come to depend on it.

#include "driver/rust/StdLibrary.h"
#include "driver/rust/CrateManifest.h"
#include "driver/rust/RustModules.h"
#include "driver/rust/StdSources.h"
#include "passes/prepare/Frontends.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptxforge {
namespace {

enum class Origin : uint8_t { Registry, RustSrc, Ours };

struct StdCrate {
  StringLiteral Name;
  Origin From;
  /// The package's name, its folder, or our file.
  StringLiteral Source;
  StringLiteral Flags = "";
  /// Whether prepare-std has work in it.
  bool IsFitted = false;
};

} // namespace

/// Each may use those before it.
static constexpr StdCrate StdCrates[] = {
    {"libc", Origin::Ours, "libc.rs"},
    {"cfg_if", Origin::Registry, "cfg-if"},
    {"rustc_demangle", Origin::Registry, "rustc-demangle"},
    {"hashbrown", Origin::Registry, "hashbrown"},
    {"std_detect", Origin::RustSrc, "std_detect"},
    {"unwind", Origin::RustSrc, "unwind"},
    // Its atomics must stay in it, to get the scope of the device.
    {"moto_rt", Origin::Ours, "system/lib.rs",
     "-Zcross-crate-inline-threshold=never -Ccodegen-units=1", true},
    {"panic_abort", Origin::Ours, "panic_abort.rs"},
    // The architecture only says that malloc aligns to 16 bytes.
    {"std", Origin::RustSrc, "std",
     "--cfg=target_os=\"motor\" --cfg=target_arch=\"mips64r6\" "
     "--cfg=backtrace_in_libstd -Ccodegen-units=1",
     true},
    {"test", Origin::Ours, "test.rs", "-Ccodegen-units=1"}};

/// ptxas takes long over what it is given, and little of std is worth speed.
static constexpr const char *StdFlags[] = {
    "--crate-type=rlib",      "-Copt-level=s",           "-Zshare-generics=no",
    "-Zhas-thread-local=yes", "-Cmetadata=ptxforge-std", "--cap-lints=allow",
    "--extern=core",          "--extern=alloc"};

static std::string fileOf(const StdCrate &Crate) {
  return ("lib" + Crate.Name + ".rlib").str();
}

static std::vector<std::string> stdFiles() {
  std::vector<std::string> Files;
  append_range(Files, map_range(StdCrates, fileOf));
  return Files;
}

static std::string stdHome(const RustToolchain &Rust, const Job &J) {
  // That of the device crate stands for rustc, core and all our sources.
  std::vector<std::string> Key = {Rust.keyOfSupport(),
                                  utostr(PrepareStdVersion)};
  append_range(Key, StdFlags);
  for (const StdCrate &Crate : StdCrates)
    Key.emplace_back(Crate.Flags);
  return J.TheCache.folder("std-" + Rust.versionField("release") + "-" +
                               J.TheTarget.gpu().Name,
                           Key);
}

StdLibrary::StdLibrary(const RustToolchain &Rust, const Job &J)
    : Rust(Rust), J(J), Entry(stdHome(Rust, J)) {}

bool StdLibrary::isBuilt() const { return Entry.holds(stdFiles()); }

Error StdLibrary::ensure() const {
  return Rust.ensure(Entry, stdFiles(),
                     [&](const std::string &Folder) { return build(Folder); });
}

/// What cargo would pass for the package in \p Folder, as a dependency of std.
static std::vector<std::string> packageFlags(const std::string &Folder) {
  CrateManifest Manifest(Folder);
  std::vector<std::string> Flags = {joinPath(Folder, "src/lib.rs"),
                                    "--edition=" + Manifest.edition("2015")};
  for (const std::string &Feature : Manifest.expand({"rustc-dep-of-std"}))
    Flags.push_back("--cfg=feature=\"" + Feature + "\"");
  return Flags;
}

Error StdLibrary::build(const std::string &Folder) const {
  std::string Library, Ours;
  if (Error E = Rust.findLibrarySource().moveInto(Library))
    return E;
  if (Error E = findResource("rust").moveInto(Ours))
    return E;
  if (!J.DryRun)
    J.Diag.stream() << "ptxcc: building std for " << J.TheTarget.gpu().Name
                    << ", once\n";
  SmallVector<StringRef> Packages;
  for (const StdCrate &Crate : StdCrates)
    if (Crate.From == Origin::Registry)
      Packages.push_back(Crate.Source);
  StringMap<std::string> Fetched;
  if (Error E = findStdPackages(Library, Packages, J).moveInto(Fetched))
    return E;

  Command Common = Rust.rustc(Rust.sysroot());
  Common.Env.emplace_back("STD_ENV_ARCH=nvptx64");
  append_range(Common.Args, StdFlags);
  append_values(Common.Args, "-Ldependency=" + Folder, "--out-dir=" + Folder,
                Rust.remapLibrary(Library),
                "--remap-path-prefix=" + Ours + "=");
  for (const StdCrate &Crate : StdCrates) {
    Command Cmd = Common;
    Cmd.Args.push_back("--crate-name=" + Crate.Name.str());
    if (Crate.From == Origin::Ours) {
      append_values(Cmd.Args, joinPath(Ours, "std/" + Crate.Source),
                    "--edition=2024");
    } else if (Crate.From == Origin::RustSrc) {
      append_range(Cmd.Args, packageFlags(joinPath(Library, Crate.Source)));
    } else {
      const std::string &Package = Fetched[Crate.Source];
      append_range(Cmd.Args, packageFlags(Package));
      Cmd.Args.push_back("--remap-path-prefix=" + Package + "=/rust/deps/" +
                         Crate.Source.str());
    }
    // rustc's own code for #[test] has no leave to use an unstable crate.
    if (Crate.Name != "test")
      Cmd.Args.emplace_back("-Zforce-unstable-if-unmarked");
    SmallVector<StringRef> Own;
    SplitString(Crate.Flags, Own);
    append_range(Cmd.Args, map_range(Own, std::mem_fn(&StringRef::str)));
    if (Error E = Rust.compile(Cmd, Crate.Name).takeError())
      return E;
    std::string Rlib = joinPath(Folder, fileOf(Crate));
    if (Crate.IsFitted && !J.DryRun)
      if (Error E = prepareStdRlib(Rlib))
        return E;
    append_values(Common.Args, "--extern=" + Crate.Name.str() + "=" + Rlib);
  }
  return Error::success();
}

std::vector<std::string> StdLibrary::flags() const {
  return {"-L" + Entry.path(), "-Zpanic-abort-tests"};
}

std::vector<Input> StdLibrary::libraries() const {
  std::vector<Input> Libraries;
  for (const std::string &Name : stdFiles())
    Libraries.push_back({Entry.file(Name)});
  return Libraries;
}

bool missesStd(StringRef Errors) {
  return Errors.contains("can't find crate for `std`");
}

} // namespace ptxforge

// Rust ships no usable `core` for GPUs, since it must be built for the GPU of
// the link. rustc is run on the three crates directly: unlike cargo's build-std
// that needs no registry and no host linker, and reads no configuration.

#include "driver/rust/RustToolchain.h"
#include "driver/rust/CrateManifest.h"
#include "driver/rust/RustModules.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Object/ArchiveWriter.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include "llvm/Support/TimeProfiler.h"
#include <deque>

using namespace llvm;

namespace ptxforge {
namespace {
struct StandardCrate {
  StringLiteral Name, Folder, Flags;
};
} // namespace

/// Each depends on those before it. Editions and features come from their
/// manifests; the flags of compiler_builtins are what its build script adds for
/// a GPU.
static constexpr StandardCrate StandardCrates[] = {
    {"core", "core", "-Ccodegen-units=16"},
    {"compiler_builtins", "compiler-builtins/compiler-builtins",
     "-Ccodegen-units=10000 "
     "--cfg=feature=\"mem\" --cfg=feature=\"unstable-intrinsics\" "
     "--cfg=feature=\"arch\" --cfg=f16_enabled --cfg=intrinsics_enabled "
     "--cfg=arch_enabled --cfg=optimizations_enabled"},
    {"alloc", "alloc", "-Ccodegen-units=16"}};

static constexpr StringLiteral LibraryFolder =
    "lib/rustlib/nvptx64-nvidia-cuda/lib";
static constexpr const char *DeviceCrateFile = "libptxforge.rlib";
static constexpr const char *DefaultsFile = "libdefaults.a";

static std::vector<std::string> sysrootFiles() {
  std::vector<std::string> Files;
  for (const StandardCrate &Crate : StandardCrates)
    Files.push_back(joinPath(LibraryFolder, "lib" + Crate.Name + ".rlib"));
  return Files;
}

std::string programFromEnvironment(StringRef Variable, StringRef Default) {
  std::string Value = sys::Process::GetEnv(Variable).value_or("");
  return Value.empty() ? Default.str() : Value;
}

RustToolchain::RustToolchain(const Job &J)
    : J(J), Program(programFromEnvironment("RUSTC", "rustc")) {}

StringRef RustToolchain::versionField(StringRef Name) const {
  for (StringRef Line : split(Version, '\n'))
    if (Line.consume_front(Name) && Line.consume_front(": "))
      return Line.trim();
  return "";
}

Error RustToolchain::identify() {
  std::string Remedy = help("install Rust, or name its rustc in the variable "
                            "RUSTC");
  Expected<Outcome> Asked = run({.Args = {Program, "-vV"}, .ShowErrors = true});
  if (!Asked)
    return failure(toString(Asked.takeError()) + Remedy);
  Version = Asked->Output;
  unsigned Major = 0;
  StringRef LLVM = versionField("LLVM version");
  if (Asked->Status != 0 || !to_integer(LLVM.split('.').first, Major))
    return failure(printable(Program) + " -vV does not tell its version" +
                   Remedy);
  if (Major > LLVM_VERSION_MAJOR)
    return failure("rustc " + printable(versionField("release")) +
                   " writes LLVM " + Twine(Major) +
                   " bitcode, but ptxcc reads only up to LLVM " +
                   Twine(LLVM_VERSION_MAJOR) +
                   help("choose an older Rust with RUSTUP_TOOLCHAIN or RUSTC, "
                        "or build ptxforge with LLVM " +
                        Twine(Major)));
  return Error::success();
}

Expected<std::string> RustToolchain::findLibrarySource() const {
  Expected<Outcome> Asked =
      run({.Args = {Program, "--print=sysroot"}, .ShowErrors = true});
  if (!Asked)
    return Asked.takeError();
  std::string Library = joinPath(StringRef(Asked->Output).rtrim('\n'),
                                 "lib/rustlib/src/rust/library");
  std::string Rustc = "rustc " + printable(versionField("release"));
  if (!sys::fs::exists(joinPath(Library, "core/src/lib.rs")))
    return failure(Rustc + " lacks rust-src, from which core is built" +
                   note("looked in " + printable(Library)) +
                   help("run `rustup component add rust-src`, or install your "
                        "distribution's rust-src package"));
  for (const StandardCrate &Crate : StandardCrates)
    if (!sys::fs::exists(joinPath(Library, Crate.Folder)))
      return failure("the rust-src of " + Rustc + " lacks " + Crate.Name +
                     help("use Rust 1.95 or later"));
  return Library;
}

static std::vector<std::string> flagsWith(const Job &J,
                                          const std::string &Root) {
  return {"--sysroot=" + Root, "-Ctarget-cpu=" + J.TheTarget.gpu().Name.str(),
          // It would copy a barrier into both arms of a branch.
          "-Zmir-enable-passes=-JumpThreading"};
}

std::vector<std::string> RustToolchain::flags() const {
  return flagsWith(J, sysroot());
}

Command RustToolchain::rustc(const std::string &Root) const {
  // Kernels are an unstable feature.
  Command Cmd{.Args = {Program, "--target=" + TargetTriple.str()},
              .Env = {"RUSTC_BOOTSTRAP=1"}};
  append_range(Cmd.Args, flagsWith(J, Root));
  return Cmd;
}

/// Whether rustc or cargo starts an error with \p Line, in colour or not.
static bool startsError(StringRef Line) {
  while (Line.starts_with('\x1b'))
    Line = Line.split('m').second;
  return Line.starts_with("error") || Line.starts_with('{');
}

Expected<Outcome>
RustToolchain::compile(Command Cmd, const Twine &What,
                       function_ref<bool(StringRef)> WillRetry) const {
  TimeTraceScope Timer("Rust", What.str());
  Cmd.Args.emplace_back(J.Diag.stream().colors_enabled() ? "--color=always"
                                                         : "--color=never");
  // What is compiled again, for its types or for a message, has had its say.
  bool IsRepeat = J.IsForTypes || &J.Diag.stream() == &nulls();
  Cmd.ShowUntil = !IsRepeat && WillRetry ? startsError : nullptr;
  Cmd.ShowErrors = !IsRepeat && !WillRetry;
  if (!J.announce(Cmd.str()))
    return Outcome();
  Expected<Outcome> Done = run(Cmd);
  if (Done && Done->Status != 0 && WillRetry && WillRetry(Done->Errors))
    return Done;
  if (Done && (Done->Status != 0 || !IsRepeat))
    J.Diag.stream() << Done->Errors;
  if (Done && Done->Status != 0)
    return failure(printable(sys::path::filename(Cmd.Args.front())) +
                   " could not compile " + printable(What.str()));
  return Done;
}

/// What cargo would pass for the crate \p Index, as a dependency of the others.
static std::vector<std::string> manifestFlags(const std::string &Library,
                                              size_t Index) {
  const StandardCrate &Crate = StandardCrates[Index];
  std::vector<std::string> Asked;
  for (const StandardCrate &User : drop_begin(StandardCrates, Index + 1))
    append_range(
        Asked,
        CrateManifest(joinPath(Library, User.Folder)).featuresOf(Crate.Name));
  CrateManifest Manifest(joinPath(Library, Crate.Folder));
  std::vector<std::string> Flags = {"--edition=" + Manifest.edition()};
  for (const std::string &Feature : Manifest.expand(std::move(Asked)))
    Flags.push_back("--cfg=feature=\"" + Feature + "\"");
  return Flags;
}

std::string RustToolchain::remapLibrary(const std::string &Library) const {
  return "--remap-path-prefix=" + Library + "=/rustc/" +
         versionField("commit-hash").str() + "/library";
}

Error RustToolchain::buildSysroot(const std::string &Folder) const {
  Expected<std::string> Library = findLibrarySource();
  if (!Library)
    return Library.takeError();
  for (auto [Index, Crate] : enumerate(StandardCrates)) {
    if (!J.DryRun)
      J.Diag.stream() << "ptxcc: building " << Crate.Name << " for "
                      << J.TheTarget.gpu().Name << ", once (" << Index + 1
                      << " of " << std::size(StandardCrates) << ")\n";
    Command Cmd = rustc(Folder);
    append_values(Cmd.Args, joinPath(*Library, Crate.Folder + "/src/lib.rs"),
                  "--crate-name=" + Crate.Name.str(), "--crate-type=rlib",
                  "-Copt-level=3", "--cap-lints=allow",
                  "-Zforce-unstable-if-unmarked", "-Cmetadata=ptxforge",
                  remapLibrary(*Library),
                  "--out-dir=" + joinPath(Folder, LibraryFolder));
    append_range(Cmd.Args, manifestFlags(*Library, Index));
    for (StringRef Flag : split(Crate.Flags, ' '))
      Cmd.Args.emplace_back(Flag);
    if (Error E = compile(Cmd, Crate.Name).takeError())
      return E;
  }
  return Error::success();
}

/// Packs the objects in \p Folder, whose definitions all become weak.
static Error archiveDefaults(const std::string &Folder,
                             const std::string &Archive) {
  std::deque<std::string> Objects;
  std::vector<NewArchiveMember> Members;
  for (const std::string &Path : listFolder(Folder)) {
    if (!Path.ends_with(".o"))
      continue;
    Expected<std::unique_ptr<MemoryBuffer>> Object = readFile(Path);
    if (!Object)
      return Object.takeError();
    if (Error E = prepareRustBitcode(**Object).moveInto(Objects.emplace_back()))
      return E;
    Members.emplace_back(MemoryBufferRef(Objects.back(), "defaults.o"));
  }
  return writeRustArchive(Archive, Members);
}

Error RustToolchain::buildSupport(const std::string &Source,
                                  const std::string &Folder) const {
  Command Crate = rustc(sysroot());
  append_values(Crate.Args, "--edition=2024", "-Copt-level=3",
                "-Ccodegen-units=1", "--cap-lints=allow",
                "--remap-path-prefix=" + Source + "=");
  Command Defaults = Crate;
  append_values(Crate.Args, joinPath(Source, "ptxforge/src/lib.rs"),
                "--crate-name=ptxforge", "--crate-type=rlib",
                "--out-dir=" + Folder);
  if (Error E = compile(Crate, "the ptxforge crate").takeError())
    return E;

  // Only a final link makes rustc write the glue that `alloc` calls.
  std::string Objects = joinPath(Folder, "objects");
  append_values(Defaults.Args, joinPath(Source, "defaults.rs"),
                "--crate-type=cdylib", "-Clinker=true", "-Csave-temps",
                "--extern=ptxforge=" + joinPath(Folder, DeviceCrateFile),
                "--out-dir=" + Objects);
  if (Error E = compile(Defaults, "the default handlers").takeError();
      E || J.DryRun)
    return E;
  Error Status = archiveDefaults(Objects, joinPath(Folder, DefaultsFile));
  std::ignore = sys::fs::remove_directories(Objects);
  return Status;
}

static void addSources(const std::string &Folder,
                       std::vector<std::string> &Key) {
  for (const std::string &Path : listFolder(Folder)) {
    if (sys::fs::is_directory(Path) && !Path.ends_with("/target"))
      addSources(Path, Key);
    else if (Path.ends_with(".rs"))
      if (auto File = expectedToOptional(readFile(Path)))
        append_values(Key, sys::path::filename(Path).str(),
                      (*File)->getBuffer().str());
  }
}

Error RustToolchain::ensure(
    const CacheEntry &Entry, ArrayRef<std::string> Files,
    function_ref<Error(const std::string &)> Build) const {
  if (J.DryRun)
    return Entry.holds(Files) ? Error::success() : Build(Entry.path());
  return Entry.ensure([&] { return Entry.holds(Files); }, Build);
}

Expected<RustToolchain> RustToolchain::prepare(const Job &J) {
  RustToolchain Rust(J);
  if (Error E = Rust.identify())
    return E;

  std::string Suffix =
      (Rust.versionField("release") + "-" + J.TheTarget.gpu().Name).str();
  std::vector<std::string> Key = flagsWith(J, "");
  append_values(Key, PTXFORGE_VERSION, Rust.Version);
  for (const StandardCrate &Crate : StandardCrates)
    Key.emplace_back(Crate.Flags);
  Rust.Sysroot = CacheEntry(J.TheCache.folder("sysroot-" + Suffix, Key));
  if (Error E =
          Rust.ensure(Rust.Sysroot, sysrootFiles(), [&](const auto &Folder) {
            return Rust.buildSysroot(Folder);
          }))
    return E;

  Expected<std::string> Source = findResource("rust");
  if (!Source)
    return Source.takeError();
  addSources(*Source, Key);
  // rustc refuses a crate that was built against another build of core.
  Key.push_back(checksumOfEntry(Rust.sysroot()));
  // Our own LLVM writes the defaults, and an older one could not read them.
  Key.emplace_back(LLVM_VERSION_STRING);
  Rust.SupportKey = digest(Key);
  Rust.Support = CacheEntry(J.TheCache.folder("crate-" + Suffix, Key));
  if (Error E = Rust.ensure(Rust.Support, {DeviceCrateFile, DefaultsFile},
                            [&](const auto &Folder) {
                              return Rust.buildSupport(*Source, Folder);
                            }))
    return E;
  return Rust;
}

std::string RustToolchain::deviceCrate() const {
  return Support.file(DeviceCrateFile);
}

std::string RustToolchain::defaults() const {
  return Support.file(DefaultsFile);
}

std::vector<Input> RustToolchain::libraries() const {
  std::vector<Input> Libraries = {{deviceCrate()}, {defaults()}};
  for (const std::string &Name : sysrootFiles())
    Libraries.push_back({Sysroot.file(Name)});
  return Libraries;
}

} // namespace ptxforge

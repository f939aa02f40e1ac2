#include "driver/rust/CargoPtx.h"
#include "driver/rust/CargoConfig.h"
#include "driver/rust/StdLibrary.h"
#include "support/Files.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

static std::string besideUs(StringRef Program) {
  return joinPath(
      sys::path::parent_path(sys::fs::getMainExecutable("ptxcc", nullptr)),
      Program);
}

Expected<std::vector<std::string>> rustflagsWithStd(const RustToolchain &Rust,
                                                    const Job &J) {
  StdLibrary Std(Rust, J);
  if (Error E = Std.ensure())
    return E;
  std::vector<std::string> Flags = Rust.flags();
  append_range(Flags, Std.flags());
  append_values(Flags, "-Cno-prepopulate-passes", "-Cpasses=name-anon-globals",
                "-Clinker=" + besideUs("ptxld"),
                "-Clink-arg=" + Rust.defaults(),
                // cargo watches the flags, but not what they name.
                "--cfg=ptxforge_std_" + Std.checksum());
  return Flags;
}

/// Unless the environment says otherwise. Unoptimized code takes ptxas minutes,
/// and so does debug info. The linker does the work of LTO, and must see std.
static constexpr const char *ProfileSettings[] = {
    "CARGO_PROFILE_DEV_OPT_LEVEL=z", "CARGO_PROFILE_DEV_DEBUG=false",
    "CARGO_PROFILE_DEV_LTO=off", "CARGO_PROFILE_RELEASE_LTO=off"};

Expected<Command> cargoForGpu(ArrayRef<std::string> Words,
                              const RustToolchain &Rust, const Job &J) {
  CargoConfig Config;
  std::vector<std::string> Ours;
  if (Error E =
          readCargoConfig(absolutePath("Cargo.toml"), Rust, J).moveInto(Config))
    return E;
  if (Error E = rustflagsWithStd(Rust, J).moveInto(Ours))
    return E;
  // That crate does not compile for a GPU unless it is told where to turn.
  if (!StringRef(join(Config.RustFlags, " ")).contains("getrandom_backend"))
    Ours.emplace_back("--cfg=getrandom_backend=\"custom\"");
  append_range(Config.RustFlags, Ours);
  // Each example of the documentation is a program: none can start another.
  std::vector<std::string> ForDocs = Config.RustFlags;
  append_values(ForDocs, "-Copt-level=z", "-Cdebug-assertions",
                "-Zunstable-options", "--merge-doctests=no");

  Command Cmd{
      .Args = {programFromEnvironment("CARGO", "cargo"), Words.front(),
               "--target=" + TargetTriple.str(),
               formatv("--config=target.{0}.runner=[{1}]", TargetTriple,
                       json::Value(besideUs("ptxrun"))),
               "--config=env.RUSTC_BOOTSTRAP='1'"},
      .Env = {"CARGO_ENCODED_RUSTFLAGS=" + join(Config.RustFlags, "\x1f"),
              "CARGO_ENCODED_RUSTDOCFLAGS=" + join(ForDocs, "\x1f")}};
  append_range(Cmd.Args, Words.drop_front());
  for (StringRef Setting : ProfileSettings)
    if (!std::getenv(Setting.split('=').first.str().c_str()))
      Cmd.Env.emplace_back(Setting);
  return Cmd;
}

} // namespace ptxforge

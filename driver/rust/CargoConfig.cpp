// cargo takes its rustflags from the first of four places that has any, so to
// add ours we must know which those are. cargo merges its files for us, and the
// choice among the places is repeated here.

#include "driver/rust/CargoConfig.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/Process.h"
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

using sys::Process;

Expected<std::string> askCargo(std::vector<std::string> Args, const Twine &What,
                               const Job &J) {
  Args.insert(Args.begin(), programFromEnvironment("CARGO", "cargo"));
  Command Cmd{.Args = std::move(Args), .Env = {"RUSTC_BOOTSTRAP=1"}};
  J.Diag.log(Cmd.str());
  Expected<Outcome> Done = run(Cmd);
  if (!Done)
    return Done.takeError();
  if (Done->Status == 0)
    return Done->Output;
  J.Diag.forward(Done->Errors);
  return failure("cargo could not read " + printable(What.str()));
}

std::vector<std::string> findAbove(StringRef Folder, StringRef Name) {
  SmallString<256> Real;
  sys::fs::real_path(Folder, Real);
  std::vector<std::string> Found;
  for (Folder = Real; !Folder.empty(); Folder = sys::path::parent_path(Folder))
    if (std::string Path = joinPath(Folder, Name);
        sys::fs::is_regular_file(Path))
      Found.push_back(Path);
  return Found;
}

/// The files that cargo reads when it is run in \p Folder.
static std::vector<std::string> configFiles(StringRef Folder) {
  SmallString<128> Home(Process::GetEnv("CARGO_HOME").value_or(""));
  if (Home.empty() && sys::path::home_directory(Home))
    sys::path::append(Home, ".cargo");
  std::vector<std::string> Files;
  for (StringRef Name : {"config.toml", "config"}) {
    append_range(Files, findAbove(Folder, joinPath(".cargo", Name)));
    if (std::string Path = joinPath(Home, Name); sys::fs::is_regular_file(Path))
      Files.push_back(Path);
  }
  return Files;
}

static bool anyMentions(ArrayRef<std::string> Files, StringRef Word) {
  return any_of(Files, [&](const std::string &Path) {
    auto File = expectedToOptional(readFile(Path));
    return File && (*File)->getBuffer().contains(Word);
  });
}

/// Removes a predicate such as `any(unix, target_os = "cuda")` from the front
/// of \p Text, and evaluates it. \p Facts are lines of `rustc --print=cfg`.
static bool takeCfg(StringRef &Text, StringRef Facts) {
  auto Take = [&](StringRef Token) {
    Text = Text.ltrim();
    return Text.consume_front(Token);
  };
  Text = Text.ltrim();
  std::string Name =
      Text.take_while([](char C) { return isAlnum(C) || C == '_'; }).str();
  Text = Text.drop_front(Name.size());
  if (Take("(")) {
    bool All = true, Any = false;
    while (!Take(")")) {
      bool Holds = takeCfg(Text, Facts);
      All &= Holds;
      Any |= Holds;
      if (!Take(",") && !Text.starts_with(")"))
        return false;
    }
    return Name == "any" ? Any : (Name == "not" ? !All : All);
  }
  if (Take("=") && Take("\"")) {
    auto [Value, Rest] = Text.split('"');
    Name += "=\"" + Value.str() + "\"";
    Text = Rest;
  }
  return Name == "true" ||
         (!Name.empty() && is_contained(split(Facts, '\n'), Name));
}

static void addWords(std::vector<std::string> &Flags, StringRef Text,
                     const char *Separators = " \t\r\n") {
  SmallVector<StringRef> Words;
  SplitString(Text, Words, Separators);
  for (StringRef Word : Words)
    Flags.emplace_back(Word);
}

static void addRustFlags(std::vector<std::string> &Flags,
                         const json::Object *Table) {
  if (!Table)
    return;
  addWords(Flags, Table->getString("rustflags").value_or(""));
  if (const json::Array *List = Table->getArray("rustflags"))
    for (const json::Value &Flag : *List)
      Flags.emplace_back(Flag.getAsString().value_or(""));
}

static Expected<std::vector<std::string>>
configuredFlags(const json::Object &Settings, const RustToolchain &Rust) {
  std::vector<std::string> Flags;
  const json::Object *Targets = Settings.getObject("target");
  std::map<StringRef, const json::Object *> Conditional;
  if (Targets) {
    addRustFlags(Flags, Targets->getObject(TargetTriple));
    for (const auto &[Key, Table] : *Targets)
      if (StringRef(Key).starts_with("cfg("))
        Conditional[Key] = Table.getAsObject();
  }
  addWords(Flags, Process::GetEnv("CARGO_TARGET_NVPTX64_NVIDIA_CUDA_RUSTFLAGS")
                      .value_or(""));
  if (!Conditional.empty()) {
    Command Cmd = Rust.rustc(Rust.sysroot());
    Cmd.Args.emplace_back("--print=cfg");
    Expected<Outcome> Facts = run(Cmd);
    if (!Facts)
      return Facts.takeError();
    for (auto [Key, Table] : Conditional)
      if (StringRef Text = Key; takeCfg(Text, Facts->Output))
        addRustFlags(Flags, Table);
  }
  if (Flags.empty()) {
    addRustFlags(Flags, Settings.getObject("build"));
    addWords(Flags, Process::GetEnv("CARGO_BUILD_RUSTFLAGS").value_or(""));
  }
  return Flags;
}

static std::optional<std::vector<std::string>> flagsOfEnvironment() {
  // In a build script, the encoded flags are those of that script's own build.
  bool InScript =
      Process::GetEnv("OUT_DIR") && Process::GetEnv("CARGO_CFG_TARGET_ARCH");
  std::vector<std::string> Flags;
  if (auto Encoded = Process::GetEnv("CARGO_ENCODED_RUSTFLAGS");
      Encoded && !InScript)
    addWords(Flags, *Encoded, "\x1f");
  else if (auto Plain = Process::GetEnv("RUSTFLAGS"))
    addWords(Flags, *Plain);
  else
    return std::nullopt;
  return Flags;
}

/// Those that cargo sets only for a feature or a `cfg` that is on.
static std::vector<std::string> foreignVariables() {
  std::vector<std::string> Names;
  for (char **Setting = environ; *Setting; ++Setting)
    if (StringRef Name = StringRef(*Setting).split('=').first;
        Name.starts_with("CARGO_FEATURE_") || Name.starts_with("CARGO_CFG_"))
      Names.emplace_back(Name);
  return Names;
}

/// rustc takes only one, which has to be ours.
static void dropSysroot(std::vector<std::string> &Flags) {
  for (auto At = find(Flags, "--sysroot"); At != Flags.end();
       At = find(Flags, "--sysroot"))
    Flags.erase(At, At + 1 == Flags.end() ? At + 1 : At + 2);
  erase_if(Flags,
           [](StringRef Flag) { return Flag.starts_with("--sysroot="); });
}

Expected<CargoConfig> readCargoConfig(StringRef Manifest,
                                      const RustToolchain &Rust, const Job &J) {
  CargoConfig Config{{}, configFiles("."), foreignVariables()};
  std::vector<std::string> &Files = Config.FilesRead;
  std::vector<std::string> Query = {"-Zunstable-options", "config", "get"};
  // cargo looks from the working folder alone, which for CMake is far away.
  std::vector<std::string> OfPackage =
      configFiles(sys::path::parent_path(Manifest));
  for (const std::string &Path : reverse(OfPackage))
    if (none_of(Files, [&](StringRef Known) {
          return sys::fs::equivalent(Known, Path);
        })) {
      Files.push_back(Path);
      Query.push_back("--config=" + Path);
    }
  auto Ask = [&](const char *Form) {
    std::vector<std::string> Args = Query;
    Args.emplace_back(Form);
    return askCargo(Args, "its configuration", J);
  };

  if (anyMentions(Files, "include")) {
    Expected<std::string> Origins = Ask("--show-origin");
    if (!Origins)
      return Origins.takeError();
    for (StringRef Line : split(*Origins, '\n'))
      if (StringRef Path = Line.rsplit(" # ").second;
          sys::fs::is_regular_file(Path))
        Files.emplace_back(Path);
  }
  if (std::optional<std::vector<std::string>> Flags = flagsOfEnvironment()) {
    Config.RustFlags = *Flags;
  } else {
    std::string Text = "{}";
    if (anyMentions(Files, "rustflags"))
      if (Error E = Ask("--format=json").moveInto(Text))
        return E;
    std::optional<json::Value> Settings = expectedToOptional(json::parse(Text));
    if (!Settings || !Settings->getAsObject())
      return failure("cargo could not read its configuration");
    if (Error E = configuredFlags(*Settings->getAsObject(), Rust)
                      .moveInto(Config.RustFlags))
      return E;
  }
  dropSysroot(Config.RustFlags);
  // With these, rustup chooses the compiler.
  for (StringRef Name : {"rust-toolchain.toml", "rust-toolchain"})
    append_range(Files, findAbove(".", Name));
  return Config;
}

} // namespace ptxforge

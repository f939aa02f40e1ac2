// cargo makes the package, since it knows which names will do, and how to join
// a workspace or start a repository. Our template then fills it.

#include "driver/rust/NewPackage.h"
#include "driver/rust/RustToolchain.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ptxforge {

/// The tables of dependencies in \p Manifest, with their paths made absolute.
static Expected<std::string> dependenciesIn(StringRef Manifest,
                                            StringRef Folder) {
  constexpr StringLiteral Key = "path = ";
  std::string Text;
  StringRef Rest = Manifest.split("\n[dependencies]\n").second;
  while (Rest.contains(Key)) {
    auto [Before, Value] = Rest.split(Key);
    auto [Relative, After] = Value.drop_front().split('"');
    SmallString<256> Path;
    if (sys::fs::real_path(joinPath(Folder, Relative), Path) ||
        !json::isUTF8(Path))
      return failure("cannot name " + printable(joinPath(Folder, Relative)) +
                     " in a Cargo.toml");
    // A string of JSON is one of TOML.
    Text += formatv("{0}{1}{2}", Before, Key, json::Value(Path.str()));
    Rest = After;
  }
  return Text + Rest.str();
}

Error newPackage(ArrayRef<std::string> Words) {
  if (Words.empty() || Words.front().starts_with('-'))
    return failure("usage: cargo ptx new PATH [options of cargo new]");
  std::string Template;
  if (Error E = findResource("host/rust/template").moveInto(Template))
    return E;
  std::vector<OutputFile> Files;
  for (StringRef Name :
       {"Cargo.toml", "build.rs", "src/lib.rs", "src/main.rs"}) {
    auto File = readFile(joinPath(Template, Name));
    if (!File)
      return File.takeError();
    Files.push_back(
        {joinPath(Words.front(), Name), (*File)->getBuffer().str()});
  }
  OutputFile &Manifest = Files.front();
  if (Error E = dependenciesIn(Manifest.Contents, Template)
                    .moveInto(Manifest.Contents))
    return E;

  Command New{
      .Args = {programFromEnvironment("CARGO", "cargo"), "new", "--lib"},
      .ShowErrors = true};
  append_range(New.Args, Words);
  Expected<Outcome> Done = run(New);
  if (!Done)
    return Done.takeError();
  if (Done->Status != 0)
    return failure("cargo could not make " + printable(Words.front()));
  auto Made = readFile(Manifest.Path);
  if (!Made)
    return Made.takeError();
  // In a workspace, a table of lints may follow the empty one of dependencies.
  auto [Before, After] = (*Made)->getBuffer().split("[dependencies]\n");
  Manifest.Contents =
      (Before + "[dependencies]\n" + Manifest.Contents + After).str();
  return writeFiles(Files);
}

} // namespace ptxforge

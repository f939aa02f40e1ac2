#include "driver/rust/CargoWorkspace.h"
#include "driver/rust/CargoConfig.h"
#include "driver/rust/RustOptions.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

namespace {
struct WorkspaceMember {
  StringRef Id, Name, Manifest;
  /// The crate types of its library. A macro is no library for the GPU.
  SmallVector<StringRef> Kinds;
};
} // namespace

static WorkspaceMember readMember(const json::Object &Package) {
  WorkspaceMember M{Package.getString("id").value_or(""),
                    Package.getString("name").value_or(""),
                    Package.getString("manifest_path").value_or(""),
                    {}};
  if (const json::Array *Targets = Package.getArray("targets"))
    for (const json::Value &Target : *Targets)
      if (const json::Object *Fields = Target.getAsObject())
        if (const json::Array *Kinds = Fields->getArray("kind"))
          for (const json::Value &Kind : *Kinds)
            if (StringRef Name = Kind.getAsString().value_or("");
                Name.ends_with("lib"))
              M.Kinds.push_back(Name);
  return M;
}

static bool isRlibAlone(StringRef Package, ArrayRef<WorkspaceMember> Members) {
  return any_of(Members, [&](const WorkspaceMember &M) {
    return (M.Id == Package || M.Name == Package) && M.Kinds.size() == 1 &&
           (M.Kinds.front() == "lib" || M.Kinds.front() == "rlib");
  });
}

/// As for `cargo build`, a virtual workspace stands for its default members.
static void chooseDefaults(CargoWorkspace &W, ArrayRef<WorkspaceMember> Members,
                           const json::Array &Defaults) {
  for (const WorkspaceMember &M : Members) {
    if (is_contained(Defaults, json::Value(M.Id)) && !M.Kinds.empty())
      W.Packages.emplace_back(M.Id);
    W.FilesWatched.emplace_back(M.Manifest);
    // A pattern such as "crates/*" may come to match more.
    StringRef Above =
        sys::path::parent_path(sys::path::parent_path(M.Manifest));
    if (Above.starts_with(W.Root + "/"))
      W.FilesWatched.emplace_back(Above);
  }
}

Expected<CargoWorkspace> readWorkspace(const std::string &Manifest,
                                       const Job &J) {
  Expected<std::string> Text =
      askCargo({"metadata", "--no-deps", "--format-version=1",
                "--manifest-path=" + absolutePath(Manifest)},
               Manifest, J);
  if (!Text)
    return Text.takeError();
  std::optional<json::Value> Parsed = expectedToOptional(json::parse(*Text));
  const json::Object *Metadata = Parsed ? Parsed->getAsObject() : nullptr;
  const json::Array *Packages =
      Metadata ? Metadata->getArray("packages") : nullptr;
  const json::Array *Defaults =
      Packages ? Metadata->getArray("workspace_default_members") : nullptr;
  if (!Defaults)
    return failure("cargo could not read " + printable(Manifest));
  std::vector<WorkspaceMember> Members;
  for (const json::Value &Package : *Packages)
    if (const json::Object *Fields = Package.getAsObject())
      Members.push_back(readMember(*Fields));

  CargoWorkspace W{Metadata->getString("workspace_root").value_or("").str(),
                   J.ForRust.Packages};
  if (W.Packages.empty()) {
    if (any_of(Members, [&](const WorkspaceMember &M) {
          return sys::fs::equivalent(M.Manifest, Manifest);
        }))
      W.Packages.emplace_back();
    else
      chooseDefaults(W, Members, *Defaults);
  }
  if (W.Packages.empty())
    return failure(printable(Manifest) +
                   ": no default member of the workspace has a library" +
                   help("name a package with -p"));
  W.BuildsAtOnce =
      W.Packages.size() > 1 && all_of(W.Packages, [&](StringRef Package) {
        return isRlibAlone(Package, Members);
      });
  return W;
}

} // namespace ptxforge

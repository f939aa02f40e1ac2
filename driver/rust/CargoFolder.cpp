// cargo takes a file for unchanged unless it is newer than the last build, and
// trusts its own products. A folder in the cache outlives the package, which
// may be unpacked anew with old times, and `cargo clean` does not reach it. So
// we keep checksums of both what cargo read and what it wrote.

#include "driver/rust/CargoFolder.h"
#include "driver/rust/CargoArtifacts.h"
#include "driver/rust/CargoConfig.h"
#include "driver/rust/RustFrontend.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

/// cargo never looks again at a package that was vendored or downloaded.
static bool isFrozen(StringRef Path) {
  StringRef Folder = sys::path::parent_path(Path);
  return !findAbove(Folder, VendorMark).empty() ||
         !findAbove(Folder, ".cargo-ok").empty();
}

/// The first of \p Sources, saved in \p Record, that has changed in a way that
/// cargo would not see.
static std::optional<std::string> findUnnoticed(const Checksums &Sources,
                                                const std::string &Record) {
  sys::fs::file_status Saved;
  std::ignore = sys::fs::status(Record, Saved);
  auto IsOld = [&](const std::string &Path) {
    sys::fs::file_status Now;
    return !sys::fs::status(Path, Now) &&
           Now.getLastModificationTime() < Saved.getLastModificationTime();
  };
  std::vector<std::string> Known = Sources.names();
  auto IsKnown = [&](StringRef Path) { return binary_search(Known, Path); };
  auto IsOldNewcomer = [&](const std::string &Path) {
    return !isIgnored(Path) && !IsKnown(Path) && IsOld(Path);
  };
  // A folder is known if a build script watches it. Of those, cargo may know
  // no more than the time of the newest file.
  for (const std::string &Path : Sources.changedIn(Sources.update("", Known)))
    if (IsOld(Path) || isFrozen(Path) ||
        (!sys::fs::exists(Path) && IsKnown(sys::path::parent_path(Path))) ||
        any_of(listFolder(Path), IsOldNewcomer))
      return Path;
  return std::nullopt;
}

/// What the crates in \p Target were made of, also in a build that failed.
static std::vector<std::string> sourcesOfCrates(const std::string &Target,
                                                ArrayRef<std::string> Products,
                                                StringRef Workspace) {
  std::vector<std::string> Sources;
  for (const std::string &Name : Products)
    if (Name.ends_with(".d"))
      for (const std::string &Path : readDepInfo(joinPath(Target, Name)))
        Sources.push_back(
            sys::path::is_absolute(Path) ? Path : joinPath(Workspace, Path));
  return Sources;
}

Error buildInCargoFolder(
    const CacheEntry &Folder, StringRef Workspace, Diagnostics &Diag,
    function_ref<Error(std::vector<std::string> &)> Build) {
  std::string Target = Folder.path(), SourcesFile = Target + ".sources",
              ProductsFile = Target + ".products";
  return Folder.lock([&](bool) -> Error {
    Checksums Sources = Checksums::load(SourcesFile).value_or(Checksums());
    Checksums Products = Checksums::load(ProductsFile).value_or(Checksums());
    Checksums Found = Products.update(Target, listTree(Target));
    std::optional<std::string> Changed = findUnnoticed(Sources, SourcesFile);
    if (Found.total() != Products.total() || Sources == Checksums())
      Changed = Target;
    if (Changed && sys::fs::exists(Target)) {
      Diag.log("building anew, since " + printable(*Changed) +
               " has changed in a way that cargo would not notice");
      std::ignore = sys::fs::remove_directories(Target);
      Sources = Checksums();
    }

    // What an interrupted cargo has built is worth keeping.
    InterruptGuard Guard;
    std::vector<std::string> Read = Sources.names();
    Error Status = Build(Read);
    std::vector<std::string> Written = listTree(Target);
    append_range(Read, sourcesOfCrates(Target, Written, Workspace));
    erase_if(Read, [&](StringRef Path) { return Path.starts_with(Target); });
    // Without either file, the next run starts anew.
    sys::fs::remove(SourcesFile);
    consumeError(Found.update(Target, Written).save(ProductsFile));
    consumeError(Sources.update("", Read).save(SourcesFile));
    return Status;
  });
}

} // namespace ptxforge

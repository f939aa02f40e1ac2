#include "driver/rust/CargoArtifacts.h"
#include "driver/rust/CargoConfig.h"
#include "driver/rust/RustFrontend.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/JSON.h"
#include "llvm/Support/Path.h"

using namespace llvm;

namespace ptxforge {

static Error readRlib(CargoLibrary &Library) {
  std::unique_ptr<MemoryBuffer> File;
  std::unique_ptr<object::Archive> Rlib;
  if (Error E = readFile(Library.Path).moveInto(File))
    return E;
  if (Error E = object::Archive::create(*File).moveInto(Rlib))
    return E;
  Error Status = Error::success();
  for (const object::Archive::Child &Member : Rlib->children(Status)) {
    Expected<StringRef> Bytes = Member.getBuffer();
    if (!Bytes)
      return joinErrors(std::move(Status), Bytes.takeError());
    if (identify_magic(*Bytes) == file_magic::bitcode)
      Library.Members.emplace_back(*Bytes);
  }
  return Status;
}

bool isIgnored(StringRef Path) {
  return sys::path::filename(Path).starts_with(".") ||
         sys::fs::exists(joinPath(Path, "CACHEDIR.TAG"));
}

/// Adds \p Folder and what is below it, but for what is ignored, and the
/// folders that are not \p Wanted.
static void addTree(std::vector<std::string> &Paths, StringRef Folder,
                    function_ref<bool(const std::string &)> Wanted) {
  Paths.emplace_back(Folder);
  for (const std::string &Path : listFolder(Folder)) {
    if (isIgnored(Path))
      continue;
    if (!sys::fs::is_directory(Path))
      Paths.push_back(Path);
    else if (!sys::fs::is_symlink_file(Path) && Wanted(Path))
      addTree(Paths, Path, Wanted);
  }
}

/// Whether the build script with this OUT_DIR said when to run it again. If
/// not, cargo watches its whole package.
static bool namesWhatItWatches(StringRef OutDir) {
  return any_of(
      ArrayRef<StringRef>{"output", "run/stdout"}, [&](StringRef Name) {
        auto Said = expectedToOptional(
            readFile(joinPath(sys::path::parent_path(OutDir), Name)));
        return Said &&
               any_of(split((*Said)->getBuffer(), '\n'), [](StringRef Line) {
                 return Line.consume_front("cargo:") &&
                        Line.ltrim(':').starts_with("rerun-if-");
               });
      });
}

static void watchPackage(std::vector<std::string> &Paths, StringRef Manifest,
                         StringRef Output) {
  SmallString<256> Built;
  sys::fs::real_path(sys::path::parent_path(absolutePath(Output)), Built);
  addTree(Paths, sys::path::parent_path(Manifest),
          [&](const std::string &Folder) {
            // What lies beside our output may depend on it.
            SmallString<256> Real;
            sys::fs::real_path(Folder, Real);
            return !sys::fs::exists(joinPath(Folder, "Cargo.toml")) &&
                   !(Built + "/").str().starts_with((Real + "/").str());
          });
}

/// cargo lists the sources of all local packages, and what their scripts name.
static void addSourcesOfRoot(CargoArtifacts &Result, StringRef DepInfo) {
  for (const std::string &Path : readDepInfo(DepInfo)) {
    Result.FilesRead.push_back(Path);
    if (sys::fs::is_directory(Path))
      addTree(Result.FilesWatched, Path,
              [](const std::string &) { return true; });
  }
}

static Error addLibrary(CargoArtifacts &Result, CargoLibrary Library,
                        StringRef Package) {
  StringRef Path = Library.Path;
  // From a configured build-std. Ours is linked instead, and lazily.
  if (sys::path::filename(Path).starts_with("libcompiler_builtins-"))
    return Error::success();
  if (Error E = readRlib(Library))
    return E;
  // Only what was asked for has a name without a hash.
  auto [Name, Hash] = sys::path::stem(Path).split('-');
  std::string Key = (Name + " " + Package.rsplit('#').second).str();
  (Hash.empty() ? Result.Roots : Result.Dependencies)
      .emplace(Key, std::move(Library));
  return Error::success();
}

static std::string featuresOf(const json::Object &Artifact) {
  SmallVector<StringRef> Names;
  if (const json::Array *Features = Artifact.getArray("features"))
    for (const json::Value &Feature : *Features)
      Names.push_back(Feature.getAsString().value_or(""));
  return join(Names, ", ");
}

Expected<CargoArtifacts> readArtifacts(StringRef Messages, StringRef Folder,
                                       StringRef Output) {
  CargoArtifacts Result;
  StringMap<std::string> LocalManifests;
  std::vector<std::string> WatchedWhole;
  StringSet<> Vendored;
  for (StringRef Line : split(Messages, '\n')) {
    std::optional<json::Value> Parsed = expectedToOptional(json::parse(Line));
    const json::Object *Message = Parsed ? Parsed->getAsObject() : nullptr;
    if (!Message)
      continue;
    StringRef Package = Message->getString("package_id").value_or("");
    if (std::optional<StringRef> OutDir = Message->getString("out_dir");
        OutDir && Package.starts_with("path+") && !namesWhatItWatches(*OutDir))
      WatchedWhole.emplace_back(Package);
    const json::Array *Files = Message->getArray("filenames");
    if (!Files)
      continue;
    std::string Manifest(Message->getString("manifest_path").value_or(""));
    if (Package.starts_with("path+"))
      LocalManifests[Package] = Manifest;
    else if (sys::fs::exists(
                 joinPath(sys::path::parent_path(Manifest), VendorMark)))
      Vendored.insert(Manifest);
    for (const json::Value &File : *Files) {
      StringRef Path = File.getAsString().value_or(""), Within = Path;
      Within.consume_front(Folder);
      if (Path.ends_with(".rlib") &&
          is_contained(split(Within, '/'), TargetTriple))
        if (Error E = addLibrary(
                Result, {Path.str(), Manifest, featuresOf(*Message), {}},
                Package))
          return E;
    }
  }
  if (Result.Roots.empty())
    return failure("cargo built no library for the GPU");

  // A package inherits from the manifest of its own workspace, above it.
  for (const auto &Entry : LocalManifests) {
    Result.FilesRead.push_back(Entry.second);
    append_range(Result.FilesRead,
                 findAbove(sys::path::parent_path(Entry.second), "Cargo.toml"));
  }
  sort(Result.FilesRead);
  for (const auto &[Name, Root] : Result.Roots)
    addSourcesOfRoot(Result, StringRef(Root.Path).drop_back(4).str() + "d");
  for (StringRef Manifest : Vendored.keys())
    watchPackage(Result.FilesWatched, Manifest, Output);
  for (const std::string &Package : WatchedWhole)
    watchPackage(Result.FilesWatched, LocalManifests.lookup(Package), Output);
  sort(Result.FilesWatched);
  return Result;
}

} // namespace ptxforge

// Each checksum is kept with a stamp of the file's status, and is taken again
// only when the stamp differs. No write leaves the time of the last status
// change as it was. A power cut can lose data unnoticed, so the stamp also
// names the boot; that is cheaper than flushing every file.

#include "support/Checksums.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/xxhash.h"
#include <sys/stat.h>

using namespace llvm;

namespace ptxforge {

static std::string hexHash(StringRef Bytes) {
  return utohexstr(xxh3_64bits(Bytes), /*LowerCase=*/true, /*Width=*/16);
}

std::string digest(ArrayRef<std::string> Parts) {
  return hexHash(join(Parts, StringRef("\0", 1)));
}

static std::string stampOf(const struct stat &Status) {
  static const std::string Boot = [] {
    auto File =
        MemoryBuffer::getFileAsStream("/proc/sys/kernel/random/boot_id");
    return File ? (*File)->getBuffer().str() : "";
  }();
  return digest({Boot, utostr(Status.st_ino), itostr(Status.st_size),
                 itostr(Status.st_ctim.tv_sec),
                 itostr(Status.st_ctim.tv_nsec)});
}

std::string stampOfFile(const std::string &Path) {
  struct stat Status{};
  stat(Path.c_str(), &Status);
  return digest({utostr(Status.st_ino), itostr(Status.st_size),
                 itostr(Status.st_ctim.tv_sec),
                 itostr(Status.st_ctim.tv_nsec)});
}

static std::string contentsOf(const std::string &Path, mode_t Mode) {
  if (S_ISDIR(Mode))
    return digest(listFolder(Path));
  if (S_ISREG(Mode))
    if (auto File = expectedToOptional(readFile(Path)))
      return hexHash((*File)->getBuffer());
  return "";
}

Checksums Checksums::update(StringRef Folder,
                            ArrayRef<std::string> Names) const {
  Checksums Now;
  for (const std::string &Name : Names) {
    std::string Path = joinPath(Folder, Name);
    struct stat Status{};
    if (stat(Path.c_str(), &Status) != 0)
      continue;
    std::string Stamp = stampOf(Status);
    auto Known = Sums.find(Name);
    Now.Sums[Name] = Known != Sums.end() && Known->second.Stamp == Stamp
                         ? Known->second
                         : Sum{Stamp, contentsOf(Path, Status.st_mode)};
  }
  return Now;
}

std::vector<std::string> Checksums::names() const {
  auto Names = make_first_range(Sums);
  return {Names.begin(), Names.end()};
}

std::vector<std::string> Checksums::changedIn(const Checksums &Now) const {
  std::vector<std::string> Changed;
  for (const auto &[Name, Before] : Sums)
    if (auto After = Now.Sums.find(Name);
        After == Now.Sums.end() || After->second.Contents != Before.Contents)
      Changed.push_back(Name);
  return Changed;
}

std::string Checksums::total() const {
  std::vector<std::string> Parts;
  for (const auto &[Name, Known] : Sums)
    append_values(Parts, Name, Known.Contents);
  return digest(Parts);
}

// The file is its own checksum on a line, and then "STAMP CONTENTS NAME\0"
// for each name.

Error Checksums::save(const std::string &Path) const {
  std::string Records;
  for (const auto &[Name, Known] : Sums)
    Records +=
        (Twine(Known.Stamp) + " " + Known.Contents + " " + Name).str() + '\0';
  return writeFiles({{Path, hexHash(Records) + "\n" + Records}});
}

std::optional<Checksums> Checksums::load(StringRef Path) {
  auto File = expectedToOptional(readFile(Path));
  if (!File)
    return std::nullopt;
  auto [Own, Records] = (*File)->getBuffer().split('\n');
  if (Own != hexHash(Records))
    return std::nullopt;
  Checksums Loaded;
  for (StringRef Record : split(Records, '\0')) {
    auto [Stamp, Rest] = Record.split(' ');
    auto [Contents, Name] = Rest.split(' ');
    if (!Name.empty())
      Loaded.Sums[Name.str()] = {Stamp.str(), Contents.str()};
  }
  return Loaded;
}

} // namespace ptxforge

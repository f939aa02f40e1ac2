#include "target/Files.h"
#include "target/Diagnostics.h"
#include "target/Process.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef Path) {
  sys::fs::file_status Status;
  // A device such as /dev/zero has no end.
  if (!sys::fs::status(Path, Status) && Path != "/dev/null" &&
      Status.type() == sys::fs::file_type::character_file)
    return failure("cannot read " + printable(Path) + ": it is a device");
  auto Buffer = MemoryBuffer::getFileOrSTDIN(Path, /*IsText=*/false,
                                             /*RequiresNullTerminator=*/false);
  if (!Buffer)
    return failure("cannot read " + printable(Path) + ": " +
                   Buffer.getError().message());
  return std::move(*Buffer);
}

static Error cannotWrite(StringRef Path, std::error_code Code) {
  if (!Code)
    return Error::success();
  return failure("cannot write " +
                 (Path == "-" ? "to standard output" : printable(Path)) + ": " +
                 Code.message());
}

/// Writes to \p Descriptor and closes it.
static Error writeTo(int Descriptor, const OutputFile &File) {
  if (Descriptor < 0)
    return cannotWrite(File.Path, errnoAsErrorCode());
  raw_fd_ostream OS(Descriptor, /*shouldClose=*/true, /*unbuffered=*/true);
  OS << File.Contents;
  OS.close();
  std::error_code Code = OS.error();
  OS.clear_error();
  return cannotWrite(File.Path, Code);
}

/// Whether renaming a file to \p Path would replace something that is not one.
static bool isSpecial(StringRef Path) {
  sys::fs::file_status Status;
  return Path == "-" || Path == "/dev/stdout" || Path == "/dev/stderr" ||
         Path.starts_with("/dev/fd/") || Path.starts_with("/proc/") ||
         (!sys::fs::status(Path, Status) && !sys::fs::is_regular_file(Status));
}

Error writeFiles(ArrayRef<OutputFile> Files) {
  for (const OutputFile &File : Files)
    if (isSpecial(File.Path))
      if (Error E = writeTo(File.Path == "-"
                                ? dup(STDOUT_FILENO)
                                : open(File.Path.c_str(), O_WRONLY | O_APPEND),
                            File))
        return E;

  InterruptGuard Guard;
  std::vector<std::pair<SmallString<128>, StringRef>> Staged;
  scope_exit RemoveStaged([&] {
    for (auto &[Temporary, Final] : Staged)
      sys::fs::remove(Temporary);
  });
  for (const OutputFile &File : Files) {
    if (isSpecial(File.Path))
      continue;
    // Not createUniqueFile, which would also replace each % of the folder.
    SmallString<128> Name, Temporary(sys::path::parent_path(File.Path));
    sys::fs::createUniquePath(".ptxforge-%%%%%%%%%%%%", Name, false);
    sys::path::append(Temporary, Name);
    int Descriptor = open(Temporary.c_str(), O_WRONLY | O_CREAT | O_EXCL, 0666);
    if (Descriptor >= 0)
      Staged.emplace_back(Temporary, File.Path);
    if (Error E = writeTo(Descriptor, File))
      return E;
  }
  for (; !Staged.empty(); Staged.pop_back()) {
    auto &[Temporary, Final] = Staged.back();
    if (Error E = cannotWrite(Final, sys::fs::rename(Temporary, Final)))
      return E;
  }
  return Error::success();
}

std::string joinPath(const Twine &Folder, const Twine &Name) {
  SmallString<256> Path;
  sys::path::append(Path, Folder, Name);
  return std::string(Path);
}

std::string absolutePath(StringRef Path) {
  SmallString<256> Absolute(Path);
  sys::fs::make_absolute(Absolute);
  sys::path::remove_dots(Absolute);
  return std::string(Absolute);
}

std::vector<std::string> listFolder(const Twine &Folder) {
  std::vector<std::string> Paths;
  std::error_code Code;
  for (sys::fs::directory_iterator Entry(Folder, Code), End;
       !Code && Entry != End; Entry.increment(Code))
    Paths.push_back(Entry->path());
  sort(Paths);
  return Paths;
}

} // namespace ptxforge

#include "support/Files.h"
#include "support/Diagnostics.h"
#include "support/Process.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/ScopeExit.h"
#include "llvm/ADT/StringSet.h"
#include "llvm/Support/Errno.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SmallVectorMemoryBuffer.h"
#include "llvm/Support/raw_ostream.h"
#include <fcntl.h>
#include <unistd.h>

using namespace llvm;

namespace ptxforge {

/// Stops after \p MaxBytes, since a pipe may have no end.
static ErrorOr<std::unique_ptr<MemoryBuffer>>
readStream(int Descriptor, StringRef Name, uint64_t MaxBytes) {
  constexpr size_t Chunk = size_t(64) << 10;
  SmallVector<char, 0> Bytes;
  for (ssize_t Count = 1; Count > 0 && Bytes.size() <= MaxBytes;) {
    size_t Size = Bytes.size();
    Bytes.resize_for_overwrite(Size + Chunk);
    Count = sys::RetryAfterSignal(-1, read, Descriptor, &Bytes[Size], Chunk);
    if (Count < 0)
      return errnoAsErrorCode();
    Bytes.truncate(Size + Count);
  }
  return std::make_unique<SmallVectorMemoryBuffer>(
      std::move(Bytes), Name, /*RequiresNullTerminator=*/false);
}

Expected<std::unique_ptr<MemoryBuffer>> readFile(StringRef Path,
                                                 uint64_t MaxMiB) {
  bool IsStdin = Path == "-";
  std::string Name = IsStdin ? "<stdin>" : printable(Path);
  auto Fault = [&](const Twine &Cause) {
    return failure("cannot read " + Name + ": " + Cause);
  };
  int Descriptor = IsStdin ? dup(STDIN_FILENO)
                           : open(Path.str().c_str(), O_RDONLY | O_CLOEXEC);
  if (Descriptor < 0)
    return Fault(sys::StrError());
  scope_exit Close([&] { close(Descriptor); });
  sys::fs::file_status Status;
  if (std::error_code Code = sys::fs::status(Descriptor, Status))
    return Fault(Code.message());
  if (Status.type() == sys::fs::file_type::character_file && !IsStdin &&
      Path != "/dev/null")
    return Fault("it is a device");

  uint64_t MaxBytes = MaxMiB << 20;
  if (Status.getSize() <= MaxBytes) {
    auto Buffer =
        sys::fs::is_regular_file(Status) && !IsStdin
            ? MemoryBuffer::getOpenFile(Descriptor, Path, Status.getSize(),
                                        /*RequiresNullTerminator=*/false)
            : readStream(Descriptor, IsStdin ? StringRef(Name) : Path,
                         MaxBytes);
    if (!Buffer)
      return Fault(Buffer.getError().message());
    if ((*Buffer)->getBufferSize() <= MaxBytes)
      return std::move(*Buffer);
  }
  return Fault("it is larger than the limit of " + Twine(MaxMiB) + " MiB");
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
  // ext4 flushes a file that replaces another, unless its blocks are allocated.
  // That takes a quarter of a small link. It fails harmlessly on a pipe.
  fallocate(Descriptor, FALLOC_FL_KEEP_SIZE, 0, File.Contents.size());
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

namespace {
/// A file that is written under a temporary name.
struct StagedFile {
  const OutputFile *File;
  SmallString<128> Final, Temporary;
};
} // namespace

/// Finds the file that each output replaces, past any symbolic link.
static Expected<std::vector<StagedFile>> planFiles(ArrayRef<OutputFile> Files) {
  std::vector<StagedFile> Plan;
  for (const OutputFile &File : Files) {
    if (isSpecial(File.Path))
      continue;
    StagedFile &Next = Plan.emplace_back(StagedFile{&File, {}, {}});
    if (!sys::fs::is_symlink_file(File.Path) ||
        sys::fs::real_path(File.Path, Next.Final))
      Next.Final = File.Path;
    // A rename would go through even if the file is protected.
    if (access(Next.Final.c_str(), W_OK) != 0 && errno != ENOENT)
      return cannotWrite(File.Path, errnoAsErrorCode());
  }
  return Plan;
}

static Error stage(StagedFile &Staged) {
  // Not createUniqueFile, which would also replace each % of the folder.
  SmallString<128> Name, Path(sys::path::parent_path(Staged.Final));
  sys::fs::createUniquePath(".ptxforge-%%%%%%%%%%%%", Name, false);
  sys::path::append(Path, Name);
  int Descriptor =
      open(Path.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (Descriptor >= 0)
    Staged.Temporary = Path;
  return writeTo(Descriptor, *Staged.File);
}

Error writeFiles(ArrayRef<OutputFile> Files) {
  std::vector<StagedFile> Plan;
  if (Error E = planFiles(Files).moveInto(Plan))
    return E;
  // Outside the guard, since a pipe may block.
  for (const OutputFile &File : Files)
    if (isSpecial(File.Path))
      if (Error E = writeTo(File.Path == "-"
                                ? dup(STDOUT_FILENO)
                                : open(File.Path.c_str(), O_WRONLY | O_APPEND),
                            File))
        return E;

  InterruptGuard Guard;
  scope_exit RemoveStaged([&] {
    for (StagedFile &Staged : Plan)
      if (!Staged.Temporary.empty())
        unlink(Staged.Temporary.c_str());
  });
  for (StagedFile &Staged : Plan)
    if (Error E = stage(Staged))
      return E;
  // The main output comes last: a build system takes it as the sign of success.
  for (StagedFile &Staged : reverse(Plan)) {
    if (std::error_code Code = sys::fs::rename(Staged.Temporary, Staged.Final))
      return cannotWrite(Staged.File->Path, Code);
    Staged.Temporary.clear();
  }
  return Error::success();
}

std::string besideOutput(StringRef Output, const Twine &Suffix) {
  return ((isSpecial(Output) ? "a.out" : Output) + Suffix).str();
}

std::string joinPath(const Twine &Folder, const Twine &Name) {
  SmallString<256> Path;
  sys::path::append(Path, Folder, Name);
  return std::string(Path);
}

std::string absolutePath(StringRef Path) {
  SmallString<256> Absolute(Path);
  std::ignore = sys::fs::make_absolute(Absolute);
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

std::vector<std::string> listTree(StringRef Folder) {
  std::vector<std::string> Names;
  std::error_code Code;
  for (sys::fs::recursive_directory_iterator
           Entry(Folder, Code, /*follow_symlinks=*/false),
       End;
       !Code && Entry != End; Entry.increment(Code))
    if (!sys::fs::is_directory(Entry->path()))
      Names.emplace_back(
          StringRef(Entry->path()).substr(Folder.size()).ltrim('/'));
  return Names;
}

/// Where writeFiles puts \p Path, which need not exist, with no link left.
static std::string finalPlace(StringRef Path) {
  SmallString<256> Real;
  if (!sys::fs::real_path(Path, Real))
    return std::string(Real);
  std::string Absolute = absolutePath(Path);
  if (sys::fs::real_path(sys::path::parent_path(Absolute), Real))
    return Absolute;
  return joinPath(Real, sys::path::filename(Absolute));
}

/// Only a regular file has contents to lose.
static std::optional<sys::fs::UniqueID> regularFile(StringRef Path,
                                                    int Standard) {
  sys::fs::file_status Status;
  if ((Path == "-" ? sys::fs::status(Standard, Status)
                   : sys::fs::status(Path, Status)) ||
      !sys::fs::is_regular_file(Status))
    return std::nullopt;
  return Status.getUniqueID();
}

Error validateOutputs(ArrayRef<std::string> Outputs,
                      ArrayRef<std::string> Inputs) {
  StringSet<> Taken;
  DenseMap<sys::fs::UniqueID, StringRef> Existing;
  for (const std::string &Path : Outputs) {
    if (Outputs.size() > 1 && !isSpecial(Path) &&
        !Taken.insert(finalPlace(Path)).second)
      return failure("cannot write " + printable(Path) +
                     ": two outputs have this name");
    if (std::optional<sys::fs::UniqueID> ID = regularFile(Path, STDOUT_FILENO))
      Existing[*ID] = Path;
  }
  if (Existing.empty())
    return Error::success();
  for (const std::string &Path : Inputs) {
    std::optional<sys::fs::UniqueID> ID = regularFile(Path, STDIN_FILENO);
    if (StringRef Output = ID ? Existing.lookup(*ID) : ""; !Output.empty())
      return failure(
          "the output " + printable(Output) + " is also an input" +
          (Output == Path ? "" : note("read as " + printable(Path))) +
          help("give the output another name"));
  }
  return Error::success();
}

} // namespace ptxforge

#include "runtime/host/FileCalls.h"
#include <algorithm>
#include <cerrno>
#include <cstring>
#include <fcntl.h>
#include <filesystem>
#include <poll.h>
#include <sys/stat.h>
#include <unistd.h>

namespace ptxforge::host {

namespace fs = std::filesystem;

static int64_t resultOf(int64_t Returned) {
  return Returned >= 0 ? Returned : (errno == EINTR ? NotYet : -errno);
}

void FileCalls::OpenFile::close() {
  if (Folder)
    closedir(Folder);
  else if (Descriptor >= 0 && !IsLent)
    ::close(Descriptor);
  *this = {};
}

FileCalls::FileCalls() {
  for (int Stream : {STDIN_FILENO, STDOUT_FILENO, STDERR_FILENO})
    Table.push_back({.Descriptor = Stream, .IsLent = true});
}

FileCalls::~FileCalls() {
  for (OpenFile &File : Table)
    File.close();
}

int64_t FileCalls::add(OpenFile File) {
  if (File.Descriptor < 0)
    return resultOf(-1);
  auto Free = std::ranges::find(Table, -1, &OpenFile::Descriptor);
  if (Free == Table.end())
    Free = Table.emplace(Free);
  *Free = File;
  return Free - Table.begin();
}

/// Negative for the combinations that Rust refuses.
static int openFlags(uint64_t Options) {
  bool Reads = Options & OpenRead, Appends = Options & OpenAppend;
  bool Writes = Appends || (Options & OpenWrite);
  bool Truncates = Options & OpenTruncate, IsNew = Options & OpenCreateNew;
  bool Creates = IsNew || (Options & OpenCreate);
  if (Writes ? Appends && Truncates && !IsNew : !Reads || Truncates || Creates)
    return -1;
  int Access = Reads ? O_RDWR : O_WRONLY;
  return O_CLOEXEC | (Writes ? Access : O_RDONLY) | (Appends ? O_APPEND : 0) |
         (Truncates ? O_TRUNC : 0) | (Creates ? O_CREAT : 0) |
         (IsNew ? O_EXCL : 0);
}

static int64_t readStatus(int Folder, const char *Path, int Flags,
                          FileStatus &Status) {
  struct statx Found = {};
  if (statx(Folder, Path, Flags, STATX_BASIC_STATS | STATX_BTIME, &Found))
    return resultOf(-1);
  auto Time = [&](const statx_timestamp &When, unsigned Which) {
    return Found.stx_mask & Which
               ? FileTime{When.tv_nsec, When.tv_sec + (uint64_t(1) << 63)}
               : FileTime{};
  };
  Status.Modified = Time(Found.stx_mtime, STATX_MTIME);
  Status.Accessed = Time(Found.stx_atime, STATX_ATIME);
  Status.Created = Time(Found.stx_btime, STATX_BTIME);
  Status.Size = Found.stx_size;
  Status.Permissions = Found.stx_mode & 0222 ? 3 : 1;
  Status.Kind = S_ISDIR(Found.stx_mode) ? 2 : S_ISREG(Found.stx_mode);
  return 0;
}

static int64_t answerStatus(Exchange &X, int Folder, const char *Path,
                            int Flags) {
  FileStatus Status = {};
  int64_t Result = readStatus(Folder, Path, Flags, Status);
  X.answerBytes(&Status, sizeof Status);
  return Result;
}

static int64_t readFolder(Exchange &X, DIR *Folder) {
  if (!Folder)
    return -ENOTDIR;
  errno = 0;
  while (const dirent *Found = readdir(Folder)) {
    std::string Name = toUtf8(Found->d_name);
    FolderEntry Entry = {};
    if (Name == "." || Name == ".." || Name.size() > sizeof Entry.Name)
      continue;
    // One that has just gone, or may not be looked at, is still listed.
    readStatus(dirfd(Folder), Found->d_name, AT_SYMLINK_NOFOLLOW, Entry.Status);
    Entry.Length = Name.copy(Entry.Name, Name.size());
    X.answerBytes(&Entry, sizeof Entry);
    return 1;
  }
  return -errno;
}

/// As in Rust on Linux, but that only the owner is given leave to write.
static mode_t withWritable(mode_t Mode, bool IsWritable) {
  return (IsWritable ? Mode | S_IWUSR : Mode & ~0222) & 07777;
}

/// One thread serves all ports, so it must not wait for a terminal or a pipe.
static bool isReady(int Descriptor, short Event) {
  pollfd Watched = {Descriptor, Event, 0};
  return poll(&Watched, 1, 0) > 0;
}

int64_t FileCalls::onHandle(Exchange &X, OpenFile &File) {
  int Descriptor = File.Descriptor;
  switch (X.What) {
  case Call::Close:
    File.close();
    return 0;
  case Call::Read: {
    if (X.B > X.Room.size())
      return -EINVAL;
    if (X.B > 0 && !isReady(Descriptor, POLLIN))
      return NotYet;
    int64_t Count = resultOf(read(Descriptor, X.Room.data(), X.B));
    X.Length = std::max<int64_t>(Count, 0);
    return Count;
  }
  case Call::Write: {
    int64_t Count = resultOf(write(Descriptor, X.Sent.data(), X.Sent.size()));
    return Count == -EAGAIN ? NotYet : Count;
  }
  case Call::Seek:
    if (X.Sent.size() != 1 || static_cast<uint8_t>(X.Sent[0]) > SEEK_END)
      return -EINVAL;
    return resultOf(lseek(Descriptor, static_cast<off_t>(X.B), X.Sent[0]));
  case Call::Truncate:
    return resultOf(ftruncate(Descriptor, static_cast<off_t>(X.B)));
  case Call::Sync:
    return resultOf(fsync(Descriptor));
  case Call::Duplicate:
    return add({fcntl(Descriptor, F_DUPFD_CLOEXEC, 0)});
  case Call::IsTerminal:
    return isatty(Descriptor);
  case Call::FileStatus:
    return answerStatus(X, Descriptor, "", AT_EMPTY_PATH);
  case Call::SetFileWritable: {
    struct stat Now = {};
    return resultOf(fstat(Descriptor, &Now)
                        ? -1
                        : fchmod(Descriptor, withWritable(Now.st_mode, X.B)));
  }
  default:
    return readFolder(X, File.Folder);
  }
}

static int64_t onPaths(Call What, const std::string &From,
                       const std::string &To) {
  if (What == Call::Rename)
    return resultOf(rename(From.c_str(), To.c_str()));
  std::error_code Error;
  if (!fs::copy_file(From, To, fs::copy_options::overwrite_existing, Error))
    return -Error.value();
  uintmax_t Size = fs::file_size(To, Error);
  return Error ? -Error.value() : static_cast<int64_t>(Size);
}

static int64_t removeTree(const char *Path) {
  struct stat Found = {};
  if (lstat(Path, &Found))
    return resultOf(-1);
  if (!S_ISDIR(Found.st_mode) && !S_ISLNK(Found.st_mode))
    return -ENOTDIR;
  std::error_code Error;
  fs::remove_all(Path, Error);
  return -Error.value();
}

int64_t FileCalls::onPath(Exchange &X, const char *Path) {
  std::error_code Error;
  auto AnswerPath = [&](const fs::path &Found) {
    return Error ? -Error.value() : X.answerText(Found.native());
  };
  switch (X.What) {
  case Call::Open: {
    int Flags = openFlags(X.A);
    return Flags < 0 ? -EINVAL : add({open(Path, Flags, 0666)});
  }
  case Call::Status:
    return answerStatus(X, AT_FDCWD, Path, 0);
  case Call::SetWritable: {
    struct stat Now = {};
    return resultOf(
        stat(Path, &Now) ? -1 : chmod(Path, withWritable(Now.st_mode, X.A)));
  }
  case Call::Remove:
    return resultOf(unlink(Path));
  case Call::Rename:
  case Call::Copy:
    return X.A > std::strlen(Path) ? -EINVAL
                                   : onPaths(X.What, {Path, X.A}, Path + X.A);
  case Call::Canonicalize:
    return AnswerPath(fs::canonical(Path, Error));
  case Call::MakeFolder:
    return resultOf(mkdir(Path, 0777));
  case Call::RemoveFolder:
    return resultOf(rmdir(Path));
  case Call::RemoveTree:
    return removeTree(Path);
  case Call::OpenFolder: {
    DIR *Folder = opendir(Path);
    return add({Folder ? dirfd(Folder) : -1, Folder});
  }
  case Call::WorkingFolder:
    return AnswerPath(fs::current_path(Error));
  case Call::ChangeFolder:
    return resultOf(chdir(Path));
  default:
    return -ENOSYS;
  }
}

int64_t FileCalls::serve(Exchange &X) {
  if ((X.What >= Call::Close && X.What <= Call::SetFileWritable) ||
      X.What == Call::ReadFolder)
    return X.A < Table.size() && Table[X.A].Descriptor >= 0
               ? onHandle(X, Table[X.A])
               : -EBADF;
  std::string Path(X.Sent);
  return Path.find('\0') == std::string::npos ? onPath(X, Path.c_str())
                                              : -EINVAL;
}

} // namespace ptxforge::host

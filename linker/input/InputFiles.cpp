#include "linker/input/InputFiles.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"
#include "llvm/Support/FileSystem.h"
#include <set>

using namespace llvm;

namespace ptxforge {

ArchiveFile::ArchiveFile() = default;
ArchiveFile::~ArchiveFile() = default;

Expected<std::string> findInput(const Input &In, const Config &C) {
  if (!In.IsLibrary)
    return In.Path;
  std::vector<std::string> Names;
  if (In.Path.starts_with(':'))
    Names = {In.Path.substr(1)};
  else
    for (const char *Suffix : {".a", ".rlib", ".bc"})
      Names.push_back("lib" + In.Path + Suffix);
  for (const std::string &Folder : C.SearchPaths)
    for (const std::string &Name : Names)
      if (std::string Path = joinPath(Folder, Name); sys::fs::exists(Path))
        return Path;
  return failure("cannot find library -l" + printable(In.Path) +
                 help("name the folder that holds " + printable(Names.front()) +
                      " with -L"));
}

bool isOtherText(StringRef Bytes) {
  if (identify_magic(Bytes) == file_magic::bitcode ||
      Bytes.take_front(4096).contains('\0'))
    return false;
  return !Bytes.empty() && none_of(split(Bytes, '\n'), [](StringRef Line) {
    Line.consume_front("\xef\xbb\xbf");
    Line = Line.ltrim();
    return (Line.starts_with("define ") && Line.contains('@')) ||
           (Line.starts_with("@") && Line.contains('='));
  });
}

/// An archive that is cut between two members looks whole, but for this.
static Error validateLastSymbol(const object::Archive &Archive) {
  if (Archive.getSymbolTable().size() < 8)
    return Error::success();
  // Each symbol takes at least an offset and a name's end.
  uint32_t Count = Archive.getNumberOfSymbols();
  if (Count == 0 ||
      (Count <= Archive.getSymbolTable().size() / 5 &&
       expectedToOptional(
           object::Archive::Symbol(&Archive, Count - 1, 0).getMember())))
    return Error::success();
  return failure("its symbol table names a member that is not there");
}

static Error readMembers(ArchiveFile &File, const std::string &Name,
                         std::vector<std::string> &Paths) {
  Error Status = Error::success();
  for (const object::Archive::Child &Child : File.Archive->children(Status)) {
    Expected<StringRef> Member = Child.getName();
    if (!Member)
      return joinErrors(std::move(Status), Member.takeError());
    if (Member->starts_with("lib.rmeta")) {
      File.IsRlib = true;
      continue;
    }
    Expected<StringRef> Bytes = Child.getBuffer();
    if (!Bytes)
      return joinErrors(std::move(Status),
                        failure("member " + printable(*Member) + ": " +
                                toString(Bytes.takeError())));
    if (File.Archive->isThin())
      Paths.push_back(cantFail(Child.getFullName()));
    if (!File.IsRlib && isOtherText(*Bytes))
      continue;
    File.Members.push_back({Name + "(" + printable(*Member) + ")", *Bytes,
                            Member->starts_with("compiler_builtins")});
    File.Offsets.push_back(Child.getChildOffset());
  }
  // An rlib is one crate to its user; its members' names are hashes.
  if (File.IsRlib)
    for (InputFile &Member : File.Members)
      Member.Name = Name;
  return Status;
}

static Error addArchive(InputFiles &Files, MemoryBufferRef Buffer, bool Whole) {
  std::string Name = printable(Buffer.getBufferIdentifier());
  Activity Doing(Activity::Reading, Name);
  ArchiveFile &File = Files.Archives.emplace_back();
  Error Status = object::Archive::create(Buffer).moveInto(File.Archive);
  if (!Status)
    Status = readMembers(File, Name, Files.Paths);
  if (!Status)
    Status = validateLastSymbol(*File.Archive);
  if (Status) {
    Files.Archives.pop_back();
    return failure(Name + ": cannot read the archive: " +
                   printable(toString(std::move(Status))) +
                   help("rebuild the archive"));
  }
  for (InputFile &Member : File.Members)
    Member.Rank = Files.ModuleCount++;
  if (Whole) {
    append_range(Files.Objects, File.Members);
    // The archive stays, since it owns the buffers of thin members.
    File.Members.clear();
  }
  return Error::success();
}

static Expected<std::unique_ptr<MemoryBuffer>>
mapInput(const Input &In, const Config &C, std::vector<std::string> &Paths) {
  if (In.Contents)
    return MemoryBuffer::getMemBuffer(*In.Contents, In.Path);
  Expected<std::string> Path = findInput(In, C);
  if (!Path)
    return Path.takeError();
  if (*Path != "-")
    Paths.push_back(*Path);
  return readFile(*Path);
}

InputFiles mapInputs(const Program &P, const Config &C, Diagnostics &Diag) {
  InputFiles Files;
  std::set<std::pair<sys::fs::UniqueID, bool>> SeenArchives;
  for (const Input &In : P.Inputs) {
    std::unique_ptr<MemoryBuffer> Buffer;
    if (!Diag.expect(mapInput(In, C, Files.Paths).moveInto(Buffer)))
      continue;
    StringRef Path = Buffer->getBufferIdentifier();
    sys::fs::UniqueID ID;
    if (identify_magic(Buffer->getBuffer()) != file_magic::archive)
      Files.Objects.push_back({.Name = printable(Path),
                               .Bytes = Buffer->getBuffer(),
                               .Rank = Files.ModuleCount++,
                               .IsUnprepared = In.IsUnprepared});
    else if (In.Contents || sys::fs::getUniqueID(Path, ID) ||
             SeenArchives.emplace(ID, In.WholeArchive).second)
      Diag.expect(addArchive(Files, *Buffer, In.WholeArchive));
    Files.Buffers.push_back(std::move(Buffer));
  }
  return Files;
}

std::vector<std::string> listInputs(const Program &P, const Config &C) {
  InputFiles Files;
  for (const Input &In : P.Inputs) {
    std::optional<std::string> Path = expectedToOptional(findInput(In, C));
    if (In.Contents || !Path)
      continue;
    Files.Paths.push_back(*Path);
    if (*Path == "-" || !sys::fs::is_regular_file(*Path))
      continue;
    if (auto File = expectedToOptional(readFile(*Path));
        File && (*File)->getBuffer().starts_with(object::ThinArchiveMagic)) {
      consumeError(addArchive(Files, **File, /*Whole=*/false));
      Files.Buffers.push_back(std::move(*File));
    }
  }
  return std::move(Files.Paths);
}

} // namespace ptxforge

// A link looks up a handful of the thousands of names in `core`, so an entry
// is only hashed here; its member is worked out when it is asked for.

#include "linker/input/ArchiveIndex.h"
#include "support/Activity.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/Archive.h"

using namespace llvm;

namespace ptxforge {

struct ArchiveIndex::Table {
  struct Entry {
    const ArchiveFile *Archive;
    object::Archive::Symbol Symbol;
    const InputFile *Member; ///< If there is no archive.
    size_t Previous = 0;     ///< One past the earlier entry of this name.
  };
  std::vector<Entry> All;
  DenseMap<CachedHashStringRef, size_t> Last;

  void add(StringRef Name, Entry E) {
    E.Previous = std::exchange(Last[CachedHashStringRef(Name)], All.size() + 1);
    All.push_back(E);
  }
};

ArchiveIndex::ArchiveIndex() : Entries(std::make_unique<Table>()) {}
ArchiveIndex::~ArchiveIndex() = default;

void ArchiveIndex::add(StringRef Name, const InputFile &Member) {
  Entries->add(Name, {nullptr, {nullptr, 0, 0}, &Member});
}

static Expected<const InputFile *>
memberOf(const ArchiveFile &File, const object::Archive::Symbol &Symbol) {
  Activity Doing(Activity::Reading, File.Archive->getFileName());
  if (auto Child = expectedToOptional(Symbol.getMember())) {
    auto Found = lower_bound(File.Offsets, Child->getChildOffset());
    if (Found != File.Offsets.end() && *Found == Child->getChildOffset())
      return &File.Members[Found - File.Offsets.begin()];
  }
  return failure(
      printable(File.Archive->getFileName()) +
      ": the archive is cut short or corrupt: its symbol table puts " +
      displayName(Symbol.getName()) + " in no member" +
      help("rebuild the archive"));
}

/// No archiver indexes textual IR, and GNU ar only the bitcode that its plug-in
/// can read. What else a table leaves out is of no use to us.
static std::vector<const InputFile *> unlistedModules(const ArchiveFile &File) {
  DenseSet<const InputFile *> Listed;
  for (const object::Archive::Symbol &Symbol : File.Archive->symbols())
    Listed.insert(expectedToOptional(memberOf(File, Symbol)).value_or(nullptr));
  std::vector<const InputFile *> Unlisted;
  for (const InputFile &Member : File.Members)
    if (!Listed.contains(&Member) && !Member.Bytes.empty() &&
        (identify_magic(Member.Bytes) == file_magic::bitcode ||
         !Member.Bytes.take_front(4096).contains('\0')))
      Unlisted.push_back(&Member);
  return Unlisted;
}

std::vector<const InputFile *>
ArchiveIndex::addSymbolTable(const ArchiveFile &File) {
  const object::Archive &Archive = *File.Archive;
  Activity Doing(Activity::Reading, Archive.getFileName());
  if (File.Members.empty() || Archive.getSymbolTable().size() < 8 ||
      Archive.getNumberOfSymbols() == 0) {
    auto All = make_pointer_range(File.Members);
    return {All.begin(), All.end()};
  }
  for (const object::Archive::Symbol &Symbol : Archive.symbols())
    Entries->add(Symbol.getName(), {&File, Symbol, nullptr});
  // rustc lists all that an rlib defines.
  return File.IsRlib ? std::vector<const InputFile *>() : unlistedModules(File);
}

Expected<SmallVector<const InputFile *, 1>>
ArchiveIndex::find(StringRef Name) const {
  SmallVector<const InputFile *, 1> Members;
  for (size_t Next = Entries->Last.lookup(CachedHashStringRef(Name)); Next;) {
    const Table::Entry &E = Entries->All[Next - 1];
    Members.push_back(E.Member);
    if (E.Archive)
      if (Error Fault = memberOf(*E.Archive, E.Symbol).moveInto(Members.back()))
        return Fault;
    Next = E.Previous;
  }
  std::ranges::sort(Members, {}, &InputFile::Rank);
  return Members;
}

} // namespace ptxforge

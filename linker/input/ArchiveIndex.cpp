// A link looks up a handful of the thousands of names in `core`, so an entry
// is only hashed here; its member is worked out when it is asked for.

#include "linker/input/ArchiveIndex.h"
#include "support/Activity.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/CachedHashString.h"
#include "llvm/ADT/DenseMap.h"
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

/// No archiver indexes textual IR.
static bool hasTextMember(const ArchiveFile &File) {
  return any_of(File.Members, [](const InputFile &Member) {
    return Member.Bytes.size() > 4 && !Member.Bytes.starts_with("BC") &&
           !Member.Bytes.take_front(4096).contains('\0');
  });
}

bool ArchiveIndex::addSymbolTable(const ArchiveFile &File) {
  const object::Archive &Archive = *File.Archive;
  Activity Doing(Activity::Reading, Archive.getFileName());
  if (Archive.getSymbolTable().size() < 8 ||
      Archive.getNumberOfSymbols() == 0 ||
      (!File.IsRlib && hasTextMember(File)))
    return false;
  for (const object::Archive::Symbol &Symbol : Archive.symbols())
    Entries->add(Symbol.getName(), {&File, Symbol, nullptr});
  return true;
}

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
  std::reverse(Members.begin(), Members.end());
  return Members;
}

} // namespace ptxforge

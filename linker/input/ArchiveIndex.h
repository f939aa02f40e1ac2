#ifndef PTXFORGE_LINKER_INPUT_ARCHIVEINDEX_H
#define PTXFORGE_LINKER_INPUT_ARCHIVEINDEX_H

#include "linker/input/InputFiles.h"
#include "llvm/ADT/SmallVector.h"

namespace ptxforge {

/// Which members of which archives define a name.
class ArchiveIndex {
public:
  ArchiveIndex();
  ~ArchiveIndex();

  /// Adds the archive's own symbol table. Returns the modules that it leaves
  /// out, which are all if there is none.
  std::vector<const InputFile *> addSymbolTable(const ArchiveFile &File);
  /// \p Name must outlive the index.
  void add(llvm::StringRef Name, const InputFile &Member);

  /// In the order of the inputs. Fails if a symbol table points outside its
  /// archive.
  llvm::Expected<llvm::SmallVector<const InputFile *, 1>>
  find(llvm::StringRef Name) const;

private:
  struct Table;
  std::unique_ptr<Table> Entries;
};

} // namespace ptxforge

#endif

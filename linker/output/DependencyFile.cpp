#include "linker/output/DependencyFile.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/SetVector.h"

using namespace llvm;

namespace ptxforge {

/// Escapes a path as Make and Ninja read it.
static std::string makeWord(StringRef Path) {
  std::string Word;
  for (auto [Index, C] : enumerate(Path)) {
    if (C == ' ' || C == '#' || C == ':') {
      StringRef Before = Path.take_front(Index);
      Word.append(Before.size() - Before.rtrim('\\').size() + 1, '\\');
    } else if (C == '$') {
      Word += '$';
    }
    Word += C;
  }
  return Word;
}

Expected<std::string> dependencyFile(ArrayRef<std::string> FilesRead,
                                     const Config &C) {
  SetVector<StringRef> Paths(from_range, FilesRead);
  StringRef Product =
      C.DependencyTarget.empty() ? C.Output : C.DependencyTarget;
  Paths.insert(Product);
  for (StringRef Path : Paths)
    if (Path.find_first_of("\n\r\t") != StringRef::npos)
      return failure("a dependency file cannot hold the path '" +
                     printable(Path) + "'" +
                     help("rename it without line breaks and tabs"));
  Paths.remove(Product);

  std::string Rule = makeWord(Product) + ":", EmptyRules;
  for (StringRef Path : Paths) {
    Rule += " \\\n  " + makeWord(Path);
    // So that Make goes on when a file has been deleted.
    EmptyRules += "\n" + makeWord(Path) + ":\n";
  }
  return Rule + "\n" + EmptyRules;
}

} // namespace ptxforge

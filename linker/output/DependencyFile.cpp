// Make, Ninja and CMake each read these files by rules of their own. Where no
// spelling suits all, Make's is taken: what Ninja misreads, it builds again,
// whereas Make would leave a stale output.

#include "linker/output/DependencyFile.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;

namespace ptxforge {

/// Puts a backslash before each of \p Special, too.
static std::string makeWord(StringRef Path, StringRef Special) {
  std::string Word;
  for (auto [Index, C] : enumerate(Path)) {
    // Make looks for a recipe twice, and each time takes off a level of quotes.
    if (size_t Levels =
            C == ';' ? 2
                     : StringRef(" #:").contains(C) || Special.contains(C)) {
      StringRef Before = Path.take_front(Index);
      size_t Backslashes = Before.size() - Before.rtrim('\\').size();
      Word.append((Backslashes + 1) * (2 * Levels - 1), '\\');
    } else if (C == '$') {
      Word += '$';
    }
    Word += C;
  }
  return Word;
}

std::string quoteTarget(StringRef Path) { return makeWord(Path, ""); }

static Error validateForMake(StringRef Path) {
  if (Path.find_first_of("\n\r\t") == StringRef::npos && !Path.ends_with("\\"))
    return Error::success();
  return failure(
      "a dependency file cannot hold the path '" + printable(Path) + "'" +
      help("rename it without line breaks, tabs and a last backslash"));
}

Expected<std::string> dependencyFile(ArrayRef<std::string> FilesRead,
                                     const Config &C) {
  SetVector<StringRef> Unique(from_range, FilesRead);
  Unique.remove(C.Output);
  Unique.remove(C.DependencyTarget);
  std::vector<std::string> Paths(Unique.begin(), Unique.end());
  // Make reads "TARGET: a=b" as an assignment, unless a plain word comes first.
  // Failing another, that is this program, which also decides the output.
  auto Plain =
      find_if(Paths, [](StringRef Path) { return !Path.contains('='); });
  if (Plain != Paths.end())
    std::rotate(Paths.begin(), Plain, Plain + 1);
  else if (!Paths.empty())
    Paths.insert(Paths.begin(), sys::fs::getMainExecutable("", nullptr));

  std::string Prerequisites = ":", EmptyRules;
  for (StringRef Path : Paths) {
    if (Error E = validateForMake(Path))
      return E;
    Prerequisites += " \\\n  " + makeWord(Path, "|");
    // So that Make goes on when a file has been deleted.
    EmptyRules += "\n" + makeWord(Path, "|") + ":\n";
  }
  Prerequisites += "\n";
  if (Error E = validateForMake(
          C.DependencyTarget.empty() ? C.Output : C.DependencyTarget))
    return E;
  if (!C.DependencyTarget.empty())
    return C.DependencyTarget + Prerequisites + EmptyRules;
  std::string Rules = quoteTarget(C.Output) + Prerequisites;
  // To Make that may be an assignment or a pattern, and then does nothing. Only
  // a function hides the sign in a target. The plain rule stays for CMake.
  if (C.Output.find_first_of("=%") != std::string::npos)
    Rules = "$(strip " + makeWord(C.Output, "%") + ")" + Prerequisites + Rules;
  return Rules + EmptyRules;
}

} // namespace ptxforge

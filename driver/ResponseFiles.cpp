// The words are split by LLVM's GNU rules. Its ExpansionContext is not used: it
// takes a missing file for an ordinary argument, has no limits, and is
// quadratic in the number of files.

#include "driver/ResponseFiles.h"
#include "target/Diagnostics.h"
#include "target/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MaxDepth = 64;
static constexpr size_t MaxFiles = 10000;
static constexpr size_t MaxMiB = 64;

namespace {
class Expander {
public:
  explicit Expander(StringSaver &Saver) : Saver(Saver) {}

  Error add(ArrayRef<const char *> Args) {
    for (const char *Arg : Args) {
      if (Arg[0] != '@')
        Words.push_back(Arg);
      else if (Error E = addFile(Arg + 1))
        return E;
    }
    return Error::success();
  }

  SmallVector<const char *> Words;

private:
  Error addFile(StringRef Path);

  StringSaver &Saver;
  SmallVector<sys::fs::UniqueID> Open;
  size_t Files = 0, Bytes = 0;
};
} // namespace

static void tokenize(StringRef Text, StringSaver &Saver,
                     SmallVectorImpl<const char *> &Words) {
  // A backslash before a line's end continues the line, as in a shell.
  std::string Joined = join(split(Text, "\r\n"), "\n");
  Joined = join(split(Joined, " \\\n"), " ");
  cl::TokenizeGNUCommandLine(Joined, Saver, Words);
}

Error Expander::addFile(StringRef Path) {
  auto Fault = [&](const Twine &What) {
    return failure("response file " + printable(Path) + " " + What);
  };
  auto Buffer = readFile(Path);
  if (!Buffer)
    return Buffer.takeError();
  sys::fs::UniqueID ID{0, 0};
  if (!sys::fs::getUniqueID(Path, ID) && is_contained(Open, ID))
    return Fault("includes itself");
  if (Open.size() == MaxDepth)
    return Fault("is nested deeper than the limit of " + Twine(MaxDepth));
  if (++Files > MaxFiles)
    return Fault("is past the limit of " + Twine(MaxFiles) + " files");
  StringRef Text = (*Buffer)->getBuffer();
  Bytes += Text.size();
  if (Bytes > MaxMiB << 20)
    return Fault("is past the limit of " + Twine(MaxMiB) + " MiB in all");

  std::string Converted;
  ArrayRef<char> Raw(Text.data(), Text.size());
  if (hasUTF16ByteOrderMark(Raw) && convertUTF16ToUTF8String(Raw, Converted))
    Text = Converted;
  Text.consume_front("\xef\xbb\xbf");
  if (Text.contains('\0'))
    return Fault("is not text");

  SmallVector<const char *> Inner;
  tokenize(Text, Saver, Inner);
  Open.push_back(ID);
  Error Result = add(Inner);
  Open.pop_back();
  return Result;
}

Expected<SmallVector<const char *>>
expandResponseFiles(ArrayRef<const char *> Args, StringSaver &Saver) {
  Expander Result(Saver);
  if (Error E = Result.add(Args))
    return E;
  return std::move(Result.Words);
}

std::string quoteForResponseFile(StringRef Word) {
  std::string Quoted;
  for (char C : Word) {
    if (isSpace(C) || C == '"' || C == '\'' || C == '\\')
      Quoted += '\\';
    Quoted += C;
  }
  return Quoted;
}

} // namespace ptxforge

// Words are split by the GNU rules, but for quotes: rustc escapes only spaces
// and backslashes, so the apostrophe in /home/o'brien must stay one.
//
// LLVM's ExpansionContext is not used: it takes a missing file for an ordinary
// argument, has no limits, and is quadratic in the number of files.

#include "driver/ResponseFiles.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/ConvertUTF.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/StringSaver.h"

using namespace llvm;

namespace ptxforge {

static constexpr size_t MaxDepth = 64;
static constexpr size_t MaxFiles = 10000;
static constexpr size_t MaxWords = 1000000;
static constexpr size_t MaxMiB = 64;

namespace {
class Expander {
public:
  explicit Expander(StringSaver &Saver) : Saver(Saver) {}

  Error add(ArrayRef<const char *> Args) {
    for (const char *Arg : Args) {
      if (Arg[0] != '@' || !Arg[1])
        Words.push_back(Arg);
      else if (Error E = addFile(Arg + 1))
        return E;
    }
    return Error::success();
  }

  SmallVector<const char *> Words;
  std::vector<std::string> Paths;

private:
  Error addFile(StringRef Path);

  StringSaver &Saver;
  SmallVector<sys::fs::UniqueID> Open;
  size_t Bytes = 0, WordsRead = 0;
};
} // namespace

/// The length of the quotation that starts \p Text, or 0 if the quote is an
/// ordinary letter: one that its line does not close, or one in the middle of a
/// path, with nothing to protect.
static size_t quotationLength(StringRef Text, bool InPath) {
  bool HasBlank = false;
  for (size_t At = 1; At < Text.size() && Text[At] != '\n'; ++At) {
    if (Text[At] == Text.front())
      return InPath && !HasBlank ? 0 : At + 1;
    HasBlank |= isSpace(Text[At]);
    At += Text[At] == '\\';
  }
  return 0;
}

/// Removes a word from the front of \p Text, and returns what it spells.
static std::string takeWord(StringRef &Text) {
  std::string Word;
  bool InPath = false;
  auto TakeLetter = [&](StringRef &From) {
    if (From.size() > 1)
      From.consume_front("\\");
    Word += From.front();
    From = From.drop_front();
  };
  for (bool Quoted = false; !Text.empty() && !isSpace(Text.front());) {
    bool IsQuote = Text.front() == '"' || Text.front() == '\'';
    if (size_t Length = IsQuote ? quotationLength(Text, InPath) : 0) {
      for (StringRef Inner = Text.substr(1, Length - 2); !Inner.empty();)
        TakeLetter(Inner);
      Text = Text.drop_front(Length);
      Quoted = true;
    } else {
      TakeLetter(Text);
    }
    InPath = !Quoted && !Word.empty() && Word != "@" && Word.front() != '-';
  }
  return Word;
}

std::optional<std::string> takeResponseWord(StringRef &Text) {
  // A backslash before a line's end continues the line, as in a shell.
  do
    Text = Text.ltrim();
  while (Text.consume_front("\\\n") || Text.consume_front("\\\r\n"));
  return Text.empty() ? std::nullopt : std::optional(takeWord(Text));
}

Error Expander::addFile(StringRef Path) {
  auto Fault = [&](const Twine &What) {
    return failure("response file " + printable(Path) + " " + What);
  };
  auto Buffer = readFile(Path, MaxMiB);
  if (!Buffer)
    return Buffer.takeError();
  sys::fs::UniqueID ID{0, 0};
  if (!sys::fs::getUniqueID(Path, ID) && is_contained(Open, ID))
    return Fault("includes itself");
  if (Open.size() == MaxDepth)
    return Fault("is nested deeper than the limit of " + Twine(MaxDepth));
  Paths.emplace_back(Path);
  if (Paths.size() > MaxFiles)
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
  while (std::optional<std::string> Word = takeResponseWord(Text)) {
    if (++WordsRead > MaxWords)
      return Fault("is past the limit of " + Twine(MaxWords) + " arguments");
    Inner.push_back(Saver.save(*Word).data());
  }
  Open.push_back(ID);
  Error Result = add(Inner);
  Open.pop_back();
  return Result;
}

Expected<SmallVector<const char *>>
expandResponseFiles(ArrayRef<const char *> Args, StringSaver &Saver,
                    std::vector<std::string> &FilesRead) {
  Expander Result(Saver);
  if (Error E = Result.add(Args))
    return E;
  append_range(FilesRead, Result.Paths);
  return std::move(Result.Words);
}

std::string quoteForResponseFile(StringRef Word) {
  // At the start of a word, an escaped line break would continue the line.
  std::string Quoted = Word.empty() || isSpace(Word.front()) ? "''" : "";
  for (char C : Word) {
    if (isSpace(C) || C == '"' || C == '\'' || C == '\\')
      Quoted += '\\';
    Quoted += C;
  }
  return Quoted;
}

} // namespace ptxforge

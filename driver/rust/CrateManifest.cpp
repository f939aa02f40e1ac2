#include "driver/rust/CrateManifest.h"
#include "support/Files.h"
#include "llvm/ADT/STLExtras.h"

using namespace llvm;

namespace ptxforge {

/// Skips blanks, commas and comments, and says whether anything is left.
static bool skipToToken(StringRef &Text) {
  while ((Text = Text.ltrim(" \t\r\n,")).starts_with('#'))
    Text = Text.split('\n').second;
  return !Text.empty();
}

/// A string without its quotes, or a bare word. Takes at least one character.
static StringRef takeToken(StringRef &Text) {
  StringRef Token;
  for (StringRef Quote : {R"(""")", "'''", "\"", "'"}) {
    if (Text.consume_front(Quote)) {
      std::tie(Token, Text) = Text.split(Quote);
      return Token;
    }
  }
  Token = Text.take_front(Text.find_first_of(" \t\r\n,#=]}", 1));
  Text = Text.drop_front(Token.size());
  return Token;
}

void CrateManifest::readPair(StringRef &Text, const std::string &Table) {
  StringRef Key = takeToken(Text);
  if (skipToToken(Text) && Text.consume_front("=") && skipToToken(Text))
    readValue(Text, Table + "." + Key.str());
}

void CrateManifest::readValue(StringRef &Text, const std::string &Key) {
  std::vector<std::string> &Elements = Values[Key];
  if (Text.consume_front("[")) {
    while (skipToToken(Text) && !Text.consume_front("]"))
      readValue(Text, Key);
  } else if (Text.consume_front("{")) {
    while (skipToToken(Text) && !Text.consume_front("}"))
      readPair(Text, Key);
  } else {
    Elements.emplace_back(takeToken(Text));
  }
}

CrateManifest::CrateManifest(const std::string &Folder) {
  auto File = expectedToOptional(readFile(joinPath(Folder, "Cargo.toml")));
  StringRef Text = File ? (*File)->getBuffer() : "", Table;
  while (skipToToken(Text)) {
    if (Text.starts_with('[')) {
      std::tie(Table, Text) = Text.split('\n');
      Table = Table.split(']').first.trim("[ ");
    } else {
      readPair(Text, Table.str());
    }
  }
}

std::string CrateManifest::edition(StringRef Default) const {
  std::vector<std::string> Edition = Values.lookup("package.edition");
  return Edition.empty() ? Default.str() : Edition.front();
}

std::vector<std::string> CrateManifest::featuresOf(StringRef Name) const {
  std::string Key = "dependencies." + Name.str();
  std::vector<std::string> Asked = Values.lookup(Key + ".features");
  if (Values.contains(Key + ".path") &&
      !is_contained(Values.lookup(Key + ".default-features"), "false"))
    Asked.emplace_back("default");
  return Asked;
}

std::set<std::string>
CrateManifest::expand(std::vector<std::string> Asked) const {
  std::set<std::string> On;
  while (!Asked.empty()) {
    std::string Feature = std::move(Asked.back());
    Asked.pop_back();
    // The others name dependencies, as in `dep:core` and `alloc/mem`.
    auto Found = Values.find("features." + Feature);
    if (Found != Values.end() && On.insert(Feature).second)
      append_range(Asked, Found->second);
  }
  return On;
}

} // namespace ptxforge

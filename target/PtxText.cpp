#include "target/PtxText.h"
#include "target/Gpu.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace ptxforge {

static bool isWordChar(char C) {
  return isAlnum(C) || C == '_' || C == '$' || C == '.' || C == '%';
}

static void skipPast(StringRef &Text, StringRef End) {
  Text = Text.substr(Text.find(End)).substr(End.size());
}

static void skipBlanks(StringRef &Text) {
  while (true) {
    Text = Text.ltrim();
    if (Text.consume_front("//"))
      skipPast(Text, "\n");
    else if (Text.consume_front("/*"))
      skipPast(Text, "*/");
    else
      return;
  }
}

/// Takes a word, a string or one other character; empty at the end.
static StringRef takeToken(StringRef &Text) {
  skipBlanks(Text);
  size_t Length = std::max<size_t>(Text.take_while(isWordChar).size(), 1);
  if (Text.starts_with("\"")) {
    while (Length < Text.size() && Text[Length] != '"')
      Length += Text[Length] == '\\' ? 2 : 1;
    ++Length;
  }
  StringRef Token = Text.take_front(Length);
  Text = Text.substr(Length);
  return Token;
}

/// Takes all up to the next of \p Stops. A search for each, in a window, is
/// several times as quick as find_first_of.
static void skipUntil(StringRef &Text, StringRef Stops) {
  constexpr size_t Window = 512;
  for (size_t Length = Window; Length == Window;) {
    Length = std::min(Window, Text.size());
    for (char Stop : Stops)
      Length = std::min(Length, Text.take_front(Length).find(Stop));
    Text = Text.drop_front(Length);
  }
}

/// Takes all up to the brace that closes one just taken.
static void skipBlock(StringRef &Text) {
  for (size_t Depth = 1; Depth && !Text.empty();) {
    skipUntil(Text, "{}/\"");
    StringRef Token = takeToken(Text);
    Depth += Token == "{";
    Depth -= Token == "}";
  }
}

static bool isIdentifier(StringRef Token) {
  return isWordChar(Token[0]) && Token[0] != '.' && !isDigit(Token[0]);
}

/// Takes a statement that ends with a semicolon or with its body.
static PtxItem takeStatement(StringRef &Text) {
  using Kind = PtxItem::Kind;
  PtxItem Item{Kind::Other, "", ""};
  bool InParentheses = false;
  while (true) {
    StringRef Token = takeToken(Text);
    if (Token.empty() || Token == ";")
      return Item;
    if (Token == "{") {
      skipBlock(Text);
      if (Item.TheKind == Kind::Prototype)
        Item.TheKind = Kind::Function;
      if (Item.TheKind != Kind::Variable)
        return Item;
    } else if (Token == "(" || Token == ")") {
      InParentheses = Token == "(";
    } else if (Item.TheKind == Kind::Other) {
      Item.IsKernel = Token == ".entry";
      if (Item.IsKernel || Token == ".func")
        Item.TheKind = Kind::Prototype;
      else if (Token == ".global" || Token == ".shared" || Token == ".const")
        Item.TheKind = Kind::Variable;
    } else if (Item.Name.empty() && !InParentheses && isIdentifier(Token)) {
      Item.Name = Token;
    }
  }
}

std::vector<PtxItem> splitPtx(StringRef Ptx) {
  std::vector<PtxItem> Items;
  for (skipBlanks(Ptx); !Ptx.empty(); skipBlanks(Ptx)) {
    StringRef Start = Ptx, Word = Ptx.take_while(isWordChar);
    if (Word == ".file" || Word == ".version" || Word == ".target" ||
        Word == ".address_size") {
      Ptx = Ptx.substr(Ptx.find('\n'));
      Items.push_back(
          {Word == ".file" ? PtxItem::Kind::File : PtxItem::Kind::Header, "",
           ""});
    } else {
      Items.push_back(takeStatement(Ptx));
    }
    Items.back().Text = Start.drop_back(Ptx.size());
  }
  return Items;
}

std::vector<StringRef> mnemonics(const PtxItem &Function) {
  std::vector<StringRef> Found;
  StringRef Text = Function.Text.substr(Function.Text.find('{'));
  bool AtStart = true;
  while (!Text.empty()) {
    StringRef Token = takeToken(Text);
    if (Token == ".loc") {
      skipPast(Text, "\n");
    } else if (Token == ";") {
      AtStart = true;
    } else if (AtStart && !Token.empty() && isAlpha(Token[0])) {
      // Qualifiers such as .shared::cta hold colons; a label ends in one.
      StringRef Rest =
          Text.take_while([](char C) { return isWordChar(C) || C == ':'; });
      if (Rest == ":")
        continue;
      Found.emplace_back(Token.data(), Token.size() + Rest.size());
      AtStart = false;
    } else if (Token == "@") {
      if (takeToken(Text) == "!")
        takeToken(Text);
    } else if (Token.starts_with(".")) {
      AtStart = false;
    }
  }
  return Found;
}

std::vector<StringRef> namesIn(const PtxItem &Item) {
  std::vector<StringRef> Names;
  for (StringRef Text = Item.Text; !Text.empty();)
    if (StringRef Token = takeToken(Text);
        !Token.empty() && isIdentifier(Token))
      Names.push_back(Token);
  return Names;
}

StringRef headOf(const PtxItem &Item) {
  StringRef Text = Item.Text, Rest = Text;
  while (!is_contained({"", "{", "=", ";"}, takeToken(Text)))
    Rest = Text;
  return Item.Text.drop_back(Rest.size());
}

std::pair<StringRef, StringRef> splitLinkage(StringRef Text) {
  StringRef Rest = Text;
  if (!is_contained({".visible", ".weak", ".common", ".extern"},
                    takeToken(Rest)))
    return {"", Text};
  Rest = Rest.ltrim();
  return {Text.drop_back(Rest.size()), Rest};
}

/// Reads ".param .align 8 .b8 name[16]" or ".param .u64 .ptr .align 1 name".
static PtxParam parseParam(StringRef Text) {
  uint64_t Bits = 0, Count = 1, Alignment = 0;
  while (!Text.empty()) {
    StringRef Token = takeToken(Text);
    if (Token == "[")
      to_integer(takeToken(Text), Count);
    else if (Token == ".align" && Bits == 0) // A later one is the pointee's.
      to_integer(takeToken(Text), Alignment);
    else if (Token.starts_with(".") && Bits == 0)
      to_integer(Token.substr(2), Bits);
  }
  uint64_t Element = std::max<uint64_t>(Bits / 8, 1);
  return {0, Element * Count, std::max(Alignment, Element)};
}

/// Places each parameter at an address of its alignment, from \p Base on.
/// Returns the bytes that they take.
static uint64_t layOut(MutableArrayRef<PtxParam> Params, uint64_t Base) {
  uint64_t End = 0;
  for (PtxParam &Param : Params) {
    Param.Offset = alignTo(Base + End, Param.Alignment) - Base;
    End = Param.Offset + Param.Size;
  }
  return End;
}

std::vector<PtxParam> kernelParams(const PtxItem &Kernel, const Gpu &G) {
  std::vector<PtxParam> Params;
  for (StringRef Text :
       split(Kernel.Text.split('(').second.split(')').first, ','))
    if (Text.contains(".param"))
      Params.push_back(parseParam(Text));
  layOut(Params, G.paramBase(layOut(Params, 0)));
  return Params;
}

/// Takes up to three numbers, with commas between them.
static std::array<unsigned, 3> takeShape(StringRef &Text) {
  std::array<unsigned, 3> Shape = {1, 1, 1};
  for (unsigned &Extent : Shape) {
    to_integer(takeToken(Text), Extent);
    if (!Text.consume_front(","))
      break;
  }
  return Shape;
}

PtxLimits kernelLimits(const PtxItem &Kernel) {
  PtxLimits Limits;
  StringRef Text = Kernel.Text.split(')').second.split('{').first;
  while (!Text.empty()) {
    StringRef Directive = takeToken(Text);
    if (Directive == ".maxntid" || Directive == ".reqntid") {
      std::array<unsigned, 3> Shape = takeShape(Text);
      Limits.MaxThreads = Shape[0] * Shape[1] * Shape[2];
      if (Directive == ".reqntid")
        Limits.Block = Shape;
    } else if (Directive == ".reqnctapercluster") {
      Limits.Cluster = takeShape(Text);
    } else if (Directive == ".minnctapersm") {
      Limits.MinBlocks = takeShape(Text)[0];
    } else if (Directive == ".maxnreg") {
      Limits.MaxRegisters = takeShape(Text)[0];
    } else if (Directive == ".maxclusterrank") {
      Limits.MaxClusterBlocks = takeShape(Text)[0];
    }
  }
  return Limits;
}

PtxFrame frameOf(const PtxItem &Function) {
  PtxFrame Frame;
  StringRef Text = Function.Text.substr(Function.Text.find('{'));
  while (!Text.empty()) {
    StringRef Token = takeToken(Text);
    if (Token == ".local") {
      Frame.Bytes += parseParam(Text.split(';').first).Size;
    } else if (Token.starts_with("alloca.")) {
      Frame.IsFixed = false;
    } else if (Token == "call" || Token == "call.uni") {
      // The result comes first.
      if (Text.ltrim().starts_with('('))
        skipPast(Text, ",");
      Frame.Callees.push_back(takeToken(Text));
      Frame.IsFixed &= !Frame.Callees.back().starts_with('%');
    }
  }
  return Frame;
}

} // namespace ptxforge

#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/StringExtras.h"
#include <cstring>
#include <optional>

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral InlineBegin = "\t// begin inline asm";
static constexpr StringLiteral InlineEnd = "\t// end inline asm";

StringRef PtxLine::operand(unsigned Index) const {
  StringRef Rest = getToken(Text).second;
  while (Index--)
    Rest = Rest.split(',').second;
  return getToken(Rest, " \t,;").first;
}

static std::vector<PtxLine> readLines(StringRef Function) {
  std::vector<PtxLine> Lines;
  Lines.reserve(Function.count('\n') + 1);
  bool IsInline = false;
  for (StringRef Text : split(Function, '\n')) {
    IsInline = IsInline ? Text != InlineEnd : Text == InlineBegin;
    PtxLine Line;
    for (size_t At = Text.find('%'); At != StringRef::npos;
         At = Text.find('%', At + 1))
      Line.Registers.push_back(
          Text.slice(At, Text.find_if_not(isAlnum, At + 1)));
    if (Line.Registers.empty() || (!IsInline && Text.starts_with("\t//")))
      continue;
    Line.Text = Text;
    Line.IsInline = IsInline;
    // Inline PTX of a module is not marked, and may be laid out in any way.
    if (StringRef Statement = Text.take_front(Text.find(';') + 1);
        !IsInline && !Statement.empty() &&
        all_of(Text.drop_front(Statement.size()),
               [](char C) { return C == ' ' || C == '}'; })) {
      Line.Opcode = Text.drop_while(isSpace).take_until(isSpace);
      // The brace that ends an earlier replacement stays.
      Line.Text = Statement;
    }
    Lines.push_back(std::move(Line));
  }
  return Lines;
}

namespace {
/// Finds the places of a word in order, and reads no text twice.
class Search {
public:
  Search(StringRef Text, StringRef Word) : Text(Text), Word(Word) {}

  /// The first place from \p From on, or the end. \p From may only grow.
  size_t from(size_t From) {
    if (Next && *Next >= From)
      return *Next;
    // StringRef's own search takes twice as long.
    const auto *Found = static_cast<const char *>(memmem(
        Text.data() + From, Text.size() - From, Word.data(), Word.size()));
    return Next.emplace((Found ? Found : Text.end()) - Text.begin());
  }

private:
  StringRef Text, Word;
  std::optional<size_t> Next;
};
} // namespace

void rewriteFunctions(std::string &Ptx, ArrayRef<StringRef> Words,
                      function_ref<void(MutableArrayRef<PtxLine>)> Rewrite) {
  SmallVector<Search> Wanted;
  for (StringRef Word : Words)
    Wanted.emplace_back(Ptx, Word);
  auto NextWanted = [&](size_t From) {
    size_t First = Ptx.size();
    for (Search &Word : Wanted)
      First = std::min(First, Word.from(From));
    return First;
  };
  // A function ends with a brace on a line of its own, outside inline PTX.
  Search Braces(Ptx, "\n}\n"), Begins(Ptx, InlineBegin), Ends(Ptx, InlineEnd);
  auto EndOfFunction = [&](size_t From) {
    while (Begins.from(From) < Braces.from(From))
      From = Ends.from(Begins.from(From));
    return std::min(Braces.from(From) + 2, Ptx.size());
  };

  std::string Result;
  const char *Copied = Ptx.data();
  for (size_t Start = 0, End = 0; NextWanted(Start) < Ptx.size(); Start = End) {
    End = EndOfFunction(Start);
    if (NextWanted(Start) >= End)
      continue;
    StringRef Function = StringRef(Ptx).slice(Start, End);
    std::vector<PtxLine> Lines = readLines(Function);
    Rewrite(Lines);
    for (const PtxLine &Line : Lines) {
      if (Line.Replacement.empty())
        continue;
      Result.append(Copied, Line.Text.begin());
      Result += Line.Replacement;
      Copied = Line.Text.end();
    }
  }
  if (!Result.empty())
    Ptx = std::move(Result.append(Copied, StringRef(Ptx).end()));
}

DenseSet<StringRef> closureOf(SmallVector<StringRef> Pending,
                              const RegisterGraph &Steps) {
  DenseSet<StringRef> Found;
  while (!Pending.empty())
    if (StringRef Next = Pending.pop_back_val(); Found.insert(Next).second)
      append_range(Pending, Steps.lookup(Next));
  return Found;
}

DenseSet<StringRef>
registersThatMatter(ArrayRef<PtxLine> Lines,
                    function_ref<Flow(const PtxLine &)> FlowOf) {
  SmallVector<StringRef> Pending;
  RegisterGraph Sources;
  for (const PtxLine &Line : Lines) {
    Flow Kind = FlowOf(Line);
    if (Kind == Flow::Matters) {
      append_range(Pending, Line.Registers);
    } else if (Kind == Flow::PassesOn) {
      // A mov may unpack one register into several, between braces.
      size_t Results =
          Line.Text.contains("}, ") ? Line.Registers.size() - 1 : 1;
      for (StringRef To : ArrayRef(Line.Registers).take_front(Results))
        append_range(Sources[To], drop_begin(Line.Registers, Results));
    }
  }
  return closureOf(std::move(Pending), Sources);
}

} // namespace ptxforge

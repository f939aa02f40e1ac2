#include "passes/workarounds/PtxText.h"
#include "llvm/ADT/StringExtras.h"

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
    if (!IsInline && Text.count(';') == 1 && Text.rtrim(" }").ends_with(";"))
      Line.Opcode = getToken(Text).first;
    Lines.push_back(std::move(Line));
  }
  return Lines;
}

/// A function ends with a brace on a line of its own, outside inline PTX.
static StringRef takeFunction(StringRef Ptx) {
  size_t From = 0;
  while (true) {
    size_t End = Ptx.find("\n}\n", From);
    if (End == StringRef::npos)
      return Ptx;
    size_t Begin = Ptx.slice(From, End).rfind(InlineBegin);
    From = Begin == StringRef::npos ? 0 : Ptx.find(InlineEnd, From + Begin);
    if (From < End)
      return Ptx.take_front(End + 2);
  }
}

void rewriteFunctions(std::string &Ptx, ArrayRef<StringRef> Words,
                      function_ref<void(MutableArrayRef<PtxLine>)> Rewrite) {
  auto HoldsWord = [&](StringRef Text) {
    return any_of(Words, [&](StringRef Word) { return Text.contains(Word); });
  };
  if (!HoldsWord(Ptx))
    return;
  std::string Result;
  const char *Copied = Ptx.data();
  for (StringRef Rest = Ptx; !Rest.empty();) {
    StringRef Function = takeFunction(Rest);
    Rest = Rest.drop_front(Function.size());
    if (!HoldsWord(Function))
      continue;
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
  Result.append(Copied, StringRef(Ptx).end());
  Ptx = std::move(Result);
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

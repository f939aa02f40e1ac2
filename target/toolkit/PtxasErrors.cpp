#include "target/toolkit/PtxasErrors.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "target/PtxText.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptxforge {

char UnplacedPtxError::ID;

/// Undoes the escapes of a `.file`.
static std::string unquote(StringRef Text) {
  std::string Path;
  for (Text = Text.drop_front().drop_back(); !Text.empty();) {
    unsigned Code = 0;
    if (Text.consume_front("\\") && to_integer(Text.take_front(3), Code, 8)) {
      Path += static_cast<char>(Code);
      Text = Text.substr(3);
    } else {
      Path += Text.take_front();
      Text = Text.substr(1);
    }
  }
  return Path;
}

/// "file:line" by the last `.loc` of \p Before; empty if that has none.
std::string PtxLines::placeOf(StringRef Before) const {
  auto [File, Rest] = Before.rsplit("\n\t.loc\t").second.split(' ');
  StringRef Line = Rest.split(' ').first;
  StringRef Path =
      Ptx.split(("\n\t.file\t" + File + " ").str()).second.split('\n').first;
  if (Path.size() < 2 || Line == "0")
    return "";
  return printable(unquote(Path)) + ":" + Line.str();
}

std::string PtxLines::describe(StringRef Message) {
  // Each costs a pass over the module.
  constexpr size_t MaxDescribed = 20;
  size_t Number = 0;
  StringRef Digits = Message.split("module.ptx, line ").second;
  if (Digits.consumeInteger(10, Number) || Number == 0 ||
      Number == std::exchange(LastDescribed, Number) ||
      ++Described > MaxDescribed)
    return "";
  StringRef Rest = Ptx;
  for (size_t Skipped = 1; Skipped < Number && !Rest.empty(); ++Skipped)
    Rest = Rest.split('\n').second;
  if (Rest.empty())
    return "";

  for (const PtxItem &Item : splitPtx(Ptx)) {
    if (Item.TheKind != PtxItem::Kind::Function ||
        Rest.data() < Item.Text.begin() || Rest.data() >= Item.Text.end())
      continue;
    StringRef Before = Item.Text.take_front(Rest.data() - Item.Text.data());
    auto [Outside, Inside] = Before.rsplit("// begin inline asm");
    if (Inside.empty() || Inside.contains("// end inline asm"))
      return "";
    std::string Place = placeOf(Outside);
    LackedLines |= !Ptx.contains("\n\t.loc\t");
    return note("that is `" + printable(Rest.split('\n').first.trim()) +
                "`, inline PTX " + (Place.empty() ? "" : "at " + Place + ", ") +
                "in " + (Item.IsKernel ? "kernel " : "") +
                displayName(Item.Name));
  }
  return "";
}

} // namespace ptxforge

#include "target/PtxParts.h"
#include "target/PtxText.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringMap.h"
#include "llvm/ADT/Twine.h"
#include "llvm/Support/xxhash.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Part;

struct Symbol {
  /// Its definition, if the module has one.
  const PtxItem *Item = nullptr;
  const Part *Home = nullptr;
  bool IsUsedElsewhere = false;
};

struct Part {
  std::vector<Symbol *> Defined;
  SetVector<Symbol *> Used;
};

} // namespace

static bool isDefinition(const PtxItem &Item) {
  return Item.TheKind == PtxItem::Kind::Function ||
         (Item.TheKind == PtxItem::Kind::Variable &&
          !Item.Text.starts_with(".extern"));
}

/// What a definition needs in front, so that other parts see it.
static StringRef exportOf(const Symbol &S) {
  bool IsLocal = splitLinkage(S.Item->Text).first.empty();
  return IsLocal && S.IsUsedElsewhere ? ".visible " : "";
}

/// A part ends by the hash of a name, so that an edit changes few parts, and
/// the caches hold the rest.
static std::vector<Part> divide(ArrayRef<Symbol *> Definitions, size_t Bytes) {
  std::vector<Part> Parts;
  size_t Filled = 0;
  for (Symbol *S : Definitions) {
    if (Filled == 0)
      Parts.emplace_back();
    Parts.back().Defined.push_back(S);
    size_t Size = S->Item->Text.size();
    Filled += Size;
    if (Filled >= Bytes / 2 &&
        xxh3_64bits(S->Item->Name) % (Bytes / 2 + 1) < Size)
      Filled = 0;
  }
  return Parts;
}

static std::string spell(const Part &P, std::string Text) {
  for (const Symbol *S : P.Used) {
    const PtxItem &Item = *S->Item;
    if (!S->Home)
      Text += (Item.Text + "\n").str();
    else if (S->Home != &P)
      Text += (".extern " + splitLinkage(headOf(Item)).second + ";\n").str();
    else if (Item.TheKind == PtxItem::Kind::Function && !Item.IsKernel)
      Text += (exportOf(*S) + headOf(Item) + ";\n").str();
  }
  for (const Symbol *S : P.Defined)
    Text += (exportOf(*S) + S->Item->Text + "\n").str();
  return Text;
}

std::vector<std::string> cutPtx(StringRef Ptx, size_t Bytes) {
  if (Ptx.size() < 2 * Bytes)
    return {};
  std::vector<PtxItem> Items = splitPtx(Ptx);
  std::string Header;
  StringMap<Symbol> Symbols;
  std::vector<Symbol *> Definitions;
  for (const PtxItem &Item : Items) {
    if (Item.TheKind == PtxItem::Kind::Other)
      return {};
    if (Item.Name.empty()) {
      Header += (Item.Text + "\n").str();
      continue;
    }
    Symbol &S = Symbols[Item.Name];
    if (S.Item && isDefinition(*S.Item))
      return {};
    S.Item = &Item;
    if (isDefinition(Item))
      Definitions.push_back(&S);
  }

  std::vector<Part> Parts = divide(Definitions, Bytes);
  if (Parts.size() < 2)
    return {};
  for (const Part &P : Parts)
    for (Symbol *S : P.Defined)
      S->Home = &P;
  for (Part &P : Parts)
    for (const Symbol *User : P.Defined)
      for (StringRef Name : namesIn(*User->Item))
        if (auto Found = Symbols.find(Name); Found != Symbols.end()) {
          P.Used.insert(&Found->second);
          Found->second.IsUsedElsewhere |= Found->second.Home != &P;
        }

  std::vector<std::string> Texts;
  Texts.reserve(Parts.size());
  for (const Part &P : Parts)
    Texts.push_back(spell(P, Header));
  return Texts;
}

} // namespace ptxforge

// Registers, labels and stack depots are local to a function, so functions can
// simply be put one after another. What is shared is the declarations, each of
// which must come once and before its uses, and the numbers of `.file`.

#include "linker/parts/MergePtx.h"
#include "target/PtxText.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace ptxforge {

using Kind = PtxItem::Kind;

/// Splits off .visible, .weak or .extern, with the space after it.
static std::pair<StringRef, StringRef> splitLinkage(StringRef Text) {
  for (StringRef Linkage : {".visible ", ".weak ", ".extern "})
    if (Text.starts_with(Linkage))
      return {Linkage, Text.drop_front(Linkage.size())};
  return {"", Text};
}

namespace {
class Merger {
public:
  explicit Merger(const StringSet<> &Internal) : Internal(Internal) {}

  void add(StringRef Ptx, bool IsFirst);
  std::string finish(ArrayRef<StringRef> Order) const;

private:
  void addFunction(const PtxItem &Item,
                   const DenseMap<StringRef, size_t> &Numbers);
  StringRef linkageOf(const PtxItem &Definition) const {
    return Internal.contains(Definition.Name)
               ? ""
               : splitLinkage(Definition.Text).first;
  }

  const StringSet<> &Internal;
  std::string Header;
  DenseMap<StringRef, std::string> Functions;
  MapVector<StringRef, StringRef> Prototypes;
  MapVector<StringRef, PtxItem> Variables;
  DenseMap<StringRef, StringRef> FunctionLinkages;
  MapVector<StringRef, size_t> Files; ///< By the quoted path.
  SetVector<StringRef> Trailers;
};
} // namespace

void Merger::addFunction(const PtxItem &Item,
                         const DenseMap<StringRef, size_t> &Numbers) {
  FunctionLinkages[Item.Name] = linkageOf(Item);
  std::string &Text = Functions[Item.Name];
  Text += linkageOf(Item);
  constexpr StringLiteral Loc = "\n\t.loc\t";
  StringRef Rest = splitLinkage(Item.Text).second;
  for (size_t At = 0;
       !Numbers.empty() && (At = Rest.find(Loc)) != StringRef::npos;) {
    Text += Rest.take_front(At + Loc.size());
    Rest = Rest.drop_front(At + Loc.size());
    StringRef Number = Rest.take_while(isDigit);
    Text += utostr(Numbers.lookup(Number));
    Rest = Rest.drop_front(Number.size());
  }
  Text += Rest;
  Text += "\n";
}

void Merger::add(StringRef Ptx, bool IsFirst) {
  std::vector<PtxItem> Items = splitPtx(Ptx);
  DenseMap<StringRef, size_t> Numbers;
  for (const PtxItem &Item : Items) {
    if (Item.TheKind != Kind::File)
      continue;
    auto [Number, Path] = getToken(getToken(Item.Text).second);
    Numbers[Number] = Files.try_emplace(Path, Files.size() + 1).first->second;
  }
  for (const PtxItem &Item : Items) {
    if (Item.TheKind == Kind::Prototype)
      Prototypes.try_emplace(Item.Name, Item.Text);
    else if (Item.TheKind == Kind::Variable)
      Variables.try_emplace(Item.Name, Item);
    else if (Item.TheKind == Kind::Function)
      addFunction(Item, Numbers);
    else if (Item.TheKind == Kind::Header && IsFirst)
      Header += Item.Text.str() + "\n";
    else if (Item.TheKind == Kind::Other)
      Trailers.insert(Item.Text);
  }
}

std::string Merger::finish(ArrayRef<StringRef> Order) const {
  std::string Ptx = Header + "\n";
  raw_string_ostream OS(Ptx);
  for (auto [Name, Text] : Prototypes) {
    auto [Linkage, Rest] = splitLinkage(Text);
    OS << FunctionLinkages.lookup_or(Name, Linkage) << Rest << "\n";
  }
  for (const PtxItem &Item : make_second_range(Variables))
    OS << linkageOf(Item) << splitLinkage(Item.Text).second << "\n";
  OS << "\n";
  for (StringRef Name : Order)
    if (auto Found = Functions.find(Name); Found != Functions.end())
      OS << Found->second;
  for (auto [Path, Number] : Files)
    OS << "\t.file\t" << Number << Path << "\n";
  for (StringRef Text : Trailers)
    OS << Text << "\n";
  return Ptx;
}

std::string mergePtx(ArrayRef<std::string> Parts, const StringSet<> &Internal,
                     ArrayRef<StringRef> Order) {
  Merger Whole(Internal);
  for (const std::string &Part : Parts)
    Whole.add(Part, &Part == &Parts.front());
  return Whole.finish(Order);
}

} // namespace ptxforge

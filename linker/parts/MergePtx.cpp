// Registers, labels and stack depots are local to a function, so functions can
// simply be put one after another. What is shared is the declarations, each of
// which must come once and before its uses, and what `.loc` refers to by
// number: the files and, from LLVM 23 on, the names of inlined functions.

#include "linker/parts/MergePtx.h"
#include "target/PtxText.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/raw_ostream.h"

using namespace llvm;

namespace ptxforge {

using Kind = PtxItem::Kind;

static constexpr StringLiteral StringSection = ".section\t.debug_str";
static constexpr StringLiteral StringLabel = "$L__info_string";

/// From a part's numbers to those of the whole.
using Renumbering = DenseMap<StringRef, size_t>;

/// Replaces the number that follows each \p Marker.
static void renumber(std::string &Text, StringRef Marker,
                     const Renumbering &Numbers) {
  if (Numbers.empty())
    return;
  std::string Result;
  StringRef Rest = Text;
  for (size_t At = 0; (At = Rest.find(Marker)) != StringRef::npos;) {
    Result += Rest.take_front(At + Marker.size());
    Rest = Rest.drop_front(At + Marker.size());
    StringRef Number = Rest.take_while(isDigit);
    auto Found = Numbers.find(Number);
    Result += Found == Numbers.end() ? Number.str() : utostr(Found->second);
    Rest = Rest.drop_front(Number.size());
  }
  Text = Result.append(Rest);
}

namespace {
class Merger {
public:
  explicit Merger(const StringSet<> &Internal) : Internal(Internal) {}

  void add(StringRef Ptx, bool IsFirst);
  std::string finish(ArrayRef<std::string> Order) const;

private:
  void addFunction(const PtxItem &Item, const Renumbering &FileNumbers,
                   const Renumbering &StringNumbers);
  void addStrings(StringRef Section, Renumbering &Numbers);
  StringRef linkageOf(const PtxItem &Definition) const {
    return Internal.contains(Definition.Name)
               ? ""
               : splitLinkage(Definition.Text).first;
  }

  const StringSet<> &Internal;
  std::string Header;
  size_t SizeOfParts = 0;
  DenseMap<StringRef, std::string> Functions;
  MapVector<StringRef, StringRef> Prototypes;
  MapVector<StringRef, PtxItem> Variables;
  DenseMap<StringRef, StringRef> FunctionLinkages;
  MapVector<StringRef, size_t> Files;   ///< By the quoted path.
  MapVector<StringRef, size_t> Strings; ///< By the lines of their bytes.
  SetVector<StringRef> Trailers;
};
} // namespace

void Merger::addFunction(const PtxItem &Item, const Renumbering &FileNumbers,
                         const Renumbering &StringNumbers) {
  FunctionLinkages[Item.Name] = linkageOf(Item);
  std::string &Text = Functions[Item.Name];
  Text = join_items("", linkageOf(Item), splitLinkage(Item.Text).second, "\n");
  renumber(Text, "\n\t.loc\t", FileNumbers);
  if (StringNumbers.empty())
    return;
  renumber(Text, ", inlined_at ", FileNumbers);
  renumber(Text, (", function_name " + StringLabel).str(), StringNumbers);
}

void Merger::addStrings(StringRef Section, Renumbering &Numbers) {
  for (StringRef Entry : drop_begin(split(Section.rtrim("}"), StringLabel))) {
    auto [Number, Bytes] = Entry.split(':');
    Numbers[Number] =
        Strings.try_emplace(Bytes.trim(), Strings.size()).first->second;
  }
}

void Merger::add(StringRef Ptx, bool IsFirst) {
  std::vector<PtxItem> Items = splitPtx(Ptx);
  SizeOfParts += Ptx.size();
  Renumbering FileNumbers, StringNumbers;
  for (const PtxItem &Item : Items) {
    if (Item.Text.starts_with(StringSection))
      addStrings(Item.Text, StringNumbers);
    if (Item.TheKind != Kind::File)
      continue;
    auto [Number, Path] = getToken(getToken(Item.Text).second);
    FileNumbers[Number] =
        Files.try_emplace(Path, Files.size() + 1).first->second;
  }
  for (const PtxItem &Item : Items) {
    if (Item.TheKind == Kind::Prototype)
      Prototypes.try_emplace(Item.Name, Item.Text);
    else if (Item.TheKind == Kind::Variable)
      Variables.try_emplace(Item.Name, Item);
    else if (Item.TheKind == Kind::Function)
      addFunction(Item, FileNumbers, StringNumbers);
    else if (Item.TheKind == Kind::Header && IsFirst)
      Header += Item.Text.str() + "\n";
    else if (Item.TheKind == Kind::Other &&
             !Item.Text.starts_with(StringSection))
      Trailers.insert(Item.Text);
  }
}

std::string Merger::finish(ArrayRef<std::string> Order) const {
  std::string Ptx = Header + "\n";
  raw_string_ostream OS(Ptx);
  OS.reserveExtraSpace(SizeOfParts);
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
  if (!Strings.empty()) {
    OS << StringSection << "\n\t{\n";
    for (auto [Bytes, Number] : Strings)
      OS << StringLabel << Number << ":\n" << Bytes << "\n";
    OS << "\t}\n";
  }
  for (StringRef Text : Trailers)
    OS << Text << "\n";
  return Ptx;
}

std::string mergePtx(ArrayRef<std::string> Parts, const StringSet<> &Internal,
                     ArrayRef<std::string> Order) {
  Merger Whole(Internal);
  for (const std::string &Part : Parts)
    Whole.add(Part, &Part == &Parts.front());
  return Whole.finish(Order);
}

} // namespace ptxforge

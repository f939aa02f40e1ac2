#include "target/Signature.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ptxforge {

static constexpr StringLiteral KindNames[] = {
    "opaque",  "void",      "bool",  "char", "int",      "uint",
    "float",   "struct",    "union", "enum", "cell",     "array",
    "pointer", "reference", "slice", "out",  "out_rows", "out_grid"};
static_assert(std::size(KindNames) ==
              static_cast<size_t>(TypeKind::OutGrid) + 1);

/// "P" gives "P#2", which gives "P#3".
static std::string nextName(StringRef Name) {
  auto [Base, Suffix] = Name.rsplit('#');
  unsigned Number = 0;
  return to_integer(Suffix, Number, 10) ? (Base + "#" + Twine(Number + 1)).str()
                                        : (Name + "#2").str();
}

TypeTable::iterator Signature::addType(StringRef Wanted) {
  std::string Free =
      json::isUTF8(Wanted) ? Wanted.str() : json::fixUTF8(Wanted);
  while (Types.contains(Free))
    Free = nextName(Free);
  return Types.try_emplace(Free).first;
}

void Signature::shareTypes(TypeTable &Shared) {
  // A new name changes the types that use it, which may then differ in turn.
  while (true) {
    std::map<std::string, std::string> Renamed;
    for (const auto &[Old, Type] : Types)
      if (auto Other = Shared.find(Old);
          Other != Shared.end() && Other->second != Type)
        Renamed[Old];
    if (Renamed.empty())
      break;
    for (auto &[Old, New] : Renamed) {
      auto Place = addType(nextName(Old));
      Place->second = Types.extract(Old).mapped();
      New = Place->first;
    }
    auto Follow = [&](std::string &Use) {
      if (auto Found = Renamed.find(Use); Found != Renamed.end())
        Use = Found->second;
    };
    for (Member &Parameter : Parameters)
      Follow(Parameter.Type);
    for (DataType &Type : make_second_range(Types)) {
      Follow(Type.Element);
      for (Member &Field : Type.Fields)
        Follow(Field.Type);
    }
  }
  Shared.insert(Types.begin(), Types.end());
}

static void writeMembers(json::OStream &J, StringRef Key,
                         ArrayRef<Member> Members) {
  J.attributeArray(Key, [&] {
    for (const Member &M : Members)
      J.object([&] {
        J.attribute("name", M.Name);
        J.attribute("type", M.Type);
        J.attribute("offset", M.Offset);
      });
  });
}

static void writeType(json::OStream &J, const DataType &Type) {
  J.attribute("kind", KindNames[static_cast<size_t>(Type.Kind)]);
  J.attribute("size", Type.Size);
  J.attribute("alignment", Type.Alignment);
  if (Type.hasElement())
    J.attribute("element", Type.Element);
  if (Type.points())
    J.attribute("mutable", Type.IsMutable);
  if (Type.Kind == TypeKind::Enum || Type.Kind == TypeKind::Opaque)
    J.attribute("restricted", Type.IsRestricted);
  if (Type.Kind == TypeKind::Struct || Type.Kind == TypeKind::Union)
    writeMembers(J, "fields", Type.Fields);
  if (Type.Kind == TypeKind::Enum)
    J.attributeArray("values", [&] {
      for (const NamedValue &V : Type.Values)
        J.object([&] {
          J.attribute("name", V.Name);
          J.attribute("value", V.Value);
        });
    });
}

void writeTypes(json::OStream &J, const TypeTable &Types) {
  J.attributeObject("types", [&] {
    for (const auto &[Name, Type] : Types)
      J.attributeObject(Name, [&] { writeType(J, Type); });
  });
}

std::string Signature::encode() const {
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS);
  J.object([&] {
    J.attribute("name", Name);
    writeMembers(J, "parameters", Parameters);
    writeTypes(J, Types);
  });
  return Text;
}

// json::ObjectMapper finds these by the types of their arguments.

static bool fromJSON(const json::Value &V, Member &M, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("name", M.Name) && O.map("type", M.Type) &&
         O.map("offset", M.Offset);
}

static bool fromJSON(const json::Value &V, NamedValue &N, json::Path P) {
  json::ObjectMapper O(V, P);
  return O && O.map("name", N.Name) && O.map("value", N.Value);
}

static bool fromJSON(const json::Value &V, DataType &T, json::Path P) {
  json::ObjectMapper O(V, P);
  std::string Kind;
  if (!O || !O.map("kind", Kind) || !is_contained(KindNames, Kind))
    return false;
  T.Kind = static_cast<TypeKind>(find(KindNames, Kind) - KindNames);
  return O.map("size", T.Size) && O.map("alignment", T.Alignment) &&
         isPowerOf2_64(T.Alignment) && O.mapOptional("element", T.Element) &&
         O.mapOptional("mutable", T.IsMutable) &&
         O.mapOptional("restricted", T.IsRestricted) &&
         O.mapOptional("fields", T.Fields) && O.mapOptional("values", T.Values);
}

/// Whether each type that is named is there, and none is its own element.
static bool isClosed(const Signature &S) {
  auto IsKnown = [&](const Member &M) { return S.Types.contains(M.Type); };
  auto IsWhole = [&](const DataType &Type) {
    const DataType *Inner = &Type;
    for (size_t Steps = 0; Inner->hasElement(); ++Steps) {
      auto Next = S.Types.find(Inner->Element);
      if (Next == S.Types.end() || Steps == S.Types.size())
        return false;
      Inner = &Next->second;
    }
    return all_of(Type.Fields, IsKnown);
  };
  return all_of(S.Parameters, IsKnown) &&
         all_of(make_second_range(S.Types), IsWhole);
}

std::optional<Signature> Signature::decode(StringRef Text) {
  std::optional<json::Value> V = expectedToOptional(json::parse(Text));
  if (!V)
    return std::nullopt;
  json::Path::Root Root;
  json::ObjectMapper O(*V, Root);
  Signature S;
  if (O && O.map("name", S.Name) && O.map("parameters", S.Parameters) &&
      O.map("types", S.Types) && isClosed(S))
    return S;
  return std::nullopt;
}

} // namespace ptxforge

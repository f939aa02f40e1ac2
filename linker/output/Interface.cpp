// Layouts and limits are read back from the PTX, which is what the driver sees.

#include "linker/output/Interface.h"
#include "linker/output/Report.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptxforge {

/// A signature may have come from another definition than the one linked.
static bool fits(const Signature &S, ArrayRef<PtxParam> Places) {
  return equal(S.Parameters, Places, [&](const Member &M, const PtxParam &P) {
    return S.Types.at(M.Type).Size == P.Size;
  });
}

Interface::Interface(const LinkedProgram &Linked) {
  StringMap<StackUse> Stacks = stackUses(Linked.Code);
  for (const PtxItem &Item : kernelsOf(Linked)) {
    KernelInterface &K = Kernels.emplace_back();
    K.Symbol = K.Identifier = Item.Name;
    K.IsSafe = Linked.SafeKernels.contains(Item.Name);
    K.Places = kernelParams(Item, Linked.TheTarget.gpu());
    K.Limits = kernelLimits(Item);
    K.Stack = Stacks.lookup(Item.Name);
    if (auto Known = Linked.Types.find(K.Symbol);
        Known != Linked.Types.end() && fits(Known->second, K.Places)) {
      Signature S = Known->second;
      S.shareTypes(Types);
      K.Parameters = std::move(S.Parameters);
      K.Identifier = S.Name;
    }
  }
  // A kernel that is not mangled keeps its name.
  Identifiers Names;
  std::vector<KernelInterface *> Mangled;
  for (KernelInterface &K : Kernels) {
    if (K.Identifier == K.Symbol)
      K.Identifier = Names.take(K.Symbol);
    else
      Mangled.push_back(&K);
  }
  for (KernelInterface *K : Mangled)
    K->Identifier = Names.take(K->Identifier);
}

void Interface::assumeBytes() {
  for (KernelInterface &K : Kernels)
    for (const PtxParam &Place : drop_begin(K.Places, K.Parameters.size())) {
      std::string Name =
          "{bytes " + utostr(Place.Size) + " " + utostr(Place.Alignment) + "}";
      Types[Name] = {TypeKind::Opaque, Place.Size, Place.Alignment};
      K.Parameters.push_back({"", Name});
    }
}

std::vector<std::string> Interface::typesInOrder() const {
  std::vector<std::string> Order;
  StringSet<> Seen;
  auto Visit = [&](const auto &Self, const std::string &Name) -> void {
    if (!Seen.insert(Name).second)
      return;
    const DataType &Type = type(Name);
    if (Type.hasElement() && !Type.points())
      Self(Self, Type.Element);
    for (const Member &Field : Type.Fields)
      Self(Self, Field.Type);
    Order.push_back(Name);
  };
  for (const std::string &Name : make_first_range(Types))
    Visit(Visit, Name);
  return Order;
}

Identifiers::Identifiers(StringRef Reserved) {
  for (StringRef Word : split(Reserved, ' '))
    Taken[Word] = 1;
}

std::string Identifiers::take(StringRef Text, const Twine &IfEmpty) {
  auto IsWord = [](char C) { return isAlnum(C) || C == '_'; };
  SmallVector<StringRef> Words;
  while (!(Text = Text.drop_until(IsWord)).empty()) {
    StringRef Word = Text.take_while(IsWord);
    Text = Text.drop_front(Word.size());
    if (!Text.starts_with("::"))
      Words.push_back(Word);
  }
  std::string Base = join(Words, "_");
  if (Base.empty() || Base == "_")
    Base = IfEmpty.str();
  else if (isDigit(Base.front()))
    Base.insert(0, "_");
  std::string Name = Base;
  while (!Taken.try_emplace(Name, 1).second)
    Name = Base + "_" + utostr(++Taken[Base]);
  return Name;
}

Declaration::Declaration(const DataType &Struct, const Interface &Api) {
  uint64_t Natural = 1;
  for (const Member &Field : Struct.Fields) {
    uint64_t Wanted = Api.type(Field.Type).Alignment;
    IsPacked |= Wanted > Struct.Alignment || Field.Offset % Wanted != 0;
    Natural = std::max(Natural, Wanted);
  }
  IsOveraligned = Struct.Alignment > (IsPacked ? 1 : Natural);
  uint64_t End = 0;
  auto SkipTo = [&](uint64_t Offset, uint64_t Alignment) {
    if (Offset > alignTo(End, Alignment))
      Slots.push_back({nullptr, Offset - End});
  };
  for (const Member &Field : Struct.Fields) {
    const DataType &Type = Api.type(Field.Type);
    SkipTo(Field.Offset, IsPacked ? 1 : Type.Alignment);
    Slots.push_back({&Field, Type.Size});
    // The fields of a union all start at 0.
    End = Struct.Kind == TypeKind::Union ? 0 : Field.Offset + Type.Size;
  }
  if (Struct.Kind != TypeKind::Union || Slots.empty())
    SkipTo(Struct.Size, Struct.Alignment);
}

} // namespace ptxforge

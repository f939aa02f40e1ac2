// The IR of a kernel has only the sizes of its parameters. ptxcc's Clang notes
// their types in metadata. rustc cannot be asked to, but its debug info has
// them. There a reference differs from a pointer, and a slice from a struct,
// by its name alone.

#include "passes/prepare/Signatures.h"
#include "passes/utils/IRUtils.h"
#include "llvm/ADT/APSInt.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {
namespace {

class RustTypes {
public:
  explicit RustTypes(Signature &S) : S(S) {}

  /// Its name in the table, where it is described by finish().
  std::string nameOf(const DIType *T);
  void finish();

private:
  void describeComposite(const DICompositeType &T, DataType &Out);
  bool describeKnown(const DICompositeType &T, DataType &Out);

  Signature &S;
  DenseMap<const DIType *, TypeTable::iterator> Places;
  /// A list and no recursion, since pointers may lead far.
  SmallVector<const DIType *> Pending;
};

} // namespace

static constexpr StringLiteral SignatureKind = "ptxforge.signature";

static uint64_t sizeOfType(const DIType *T) {
  return T ? T->getSizeInBits() / 8 : 0;
}

static uint64_t lengthOfArray(const DICompositeType &Array) {
  for (const DINode *Node : Array.getElements())
    if (const auto *Range = dyn_cast_or_null<DISubrange>(Node))
      if (const auto *Count =
              dyn_cast_if_present<ConstantInt *>(Range->getCount()))
        return Count->getZExtValue();
  return 0;
}

/// As std::any::type_name has it.
static std::string pathOfType(const DIType *T) {
  if (!T)
    return "()";
  if (const auto *Array = dyn_cast<DICompositeType>(T);
      Array && T->getTag() == dwarf::DW_TAG_array_type)
    return "[" + pathOfType(Array->getBaseType()) + "; " +
           std::to_string(lengthOfArray(*Array)) + "]";
  std::string Path = T->getName().empty() ? "{unnamed}" : T->getName().str();
  for (const DIScope *Scope = T->getScope(); Scope && !isa<DIFile>(Scope);
       Scope = Scope->getScope())
    Path.insert(0, Scope->getName().str() + "::");
  return Path;
}

/// Those that take room.
static SmallVector<const DIDerivedType *> fieldsOf(const DICompositeType &T) {
  SmallVector<const DIDerivedType *> Fields;
  for (const DINode *Node : T.getElements())
    if (const auto *Field = dyn_cast_or_null<DIDerivedType>(Node);
        Field && Field->getTag() == dwarf::DW_TAG_member && sizeOfType(Field))
      Fields.push_back(Field);
  sort(Fields, [](const DIType *A, const DIType *B) {
    return std::pair(A->getOffsetInBits(), A->getName()) <
           std::pair(B->getOffsetInBits(), B->getName());
  });
  return Fields;
}

/// The pointer that \p T is or starts with, if any.
static const DIDerivedType *firstPointer(const DIType *T) {
  while (const auto *Struct = dyn_cast_or_null<DICompositeType>(T)) {
    SmallVector<const DIDerivedType *> Fields = fieldsOf(*Struct);
    T = Fields.empty() ? nullptr : Fields.front()->getBaseType();
  }
  return T && T->getTag() == dwarf::DW_TAG_pointer_type
             ? dyn_cast<DIDerivedType>(T)
             : nullptr;
}

/// Whether a shared reference to \p T lets it be written.
static bool holdsCell(const DIType *T) {
  SmallSetVector<const DINode *, 8> Parts;
  Parts.insert(T);
  for (size_t Next = 0; Next < Parts.size(); ++Next) {
    const DINode *Part = Parts[Next];
    if (const auto *Outer = dyn_cast_or_null<DICompositeType>(Part)) {
      if (StringRef(pathOfType(Outer)).starts_with("core::cell::UnsafeCell<"))
        return true;
      Parts.insert(Outer->getBaseType());
      Parts.insert_range(Outer->getElements());
    } else if (const auto *Field = dyn_cast_or_null<DIDerivedType>(Part);
               Field && Field->getTag() == dwarf::DW_TAG_member) {
      Parts.insert(Field->getBaseType());
    }
  }
  return false;
}

/// What an atomic or a cell holds. Null for any other type.
static const DIType *contentOf(const DICompositeType &T) {
  std::string Path = pathOfType(&T);
  StringRef Name = StringRef(Path).split('<').first;
  SmallVector<const DIDerivedType *> Fields = fieldsOf(T);
  if (Fields.size() != 1 ||
      !(Name.starts_with("core::sync::atomic::") ||
        Name.starts_with("ptxforge::atomic::floats::") ||
        (Name.starts_with("core::cell::") && Name.ends_with("Cell"))))
    return nullptr;
  const DIType *Content = Fields.front()->getBaseType();
  if (const auto *Inner = dyn_cast_or_null<DICompositeType>(Content))
    if (const DIType *Innermost = contentOf(*Inner))
      return Innermost;
  return Content;
}

static TypeKind kindOfScalar(const DIBasicType &T) {
  switch (sizeOfType(&T) ? T.getEncoding() : 0) {
  case dwarf::DW_ATE_boolean:
    return TypeKind::Bool;
  case dwarf::DW_ATE_UTF:
    return TypeKind::Char;
  case dwarf::DW_ATE_signed:
    return TypeKind::Int;
  case dwarf::DW_ATE_unsigned:
    return TypeKind::Uint;
  case dwarf::DW_ATE_float:
    return TypeKind::Float;
  default:
    return TypeKind::Void;
  }
}

static bool writesThrough(StringRef Name, const DIType *Pointee) {
  return Name.drop_front().starts_with("mut ") || holdsCell(Pointee);
}

std::string RustTypes::nameOf(const DIType *T) {
  // Each parameter has its own such carrier, which is not aligned as the map
  // is.
  if (StringRef(pathOfType(T))
          .starts_with("ptxforge::__private::entry::MapParameter<")) {
    S.Types[TensorMapType.str()] = {TypeKind::Opaque, sizeOfType(T), 64};
    return TensorMapType.str();
  }
  auto [Place, IsNew] = Places.try_emplace(T);
  if (IsNew) {
    Place->second = S.addType(pathOfType(T));
    Pending.push_back(T);
  }
  return Place->second->first;
}

/// The structs that stand for something else.
bool RustTypes::describeKnown(const DICompositeType &T, DataType &Out) {
  std::string Path = pathOfType(&T);
  StringRef Name = StringRef(Path).split('<').first;
  if (Name == "core::ffi::c_void") {
    Out = {TypeKind::Void};
    return true;
  }
  if (const DIType *Content = contentOf(T)) {
    Out.Kind = TypeKind::Cell;
    // It is stored as a byte.
    if (Name.ends_with("::AtomicBool") || Path.ends_with("::Atomic<bool>"))
      Content =
          DIBasicType::get(T.getContext(), dwarf::DW_TAG_base_type, "bool", 8,
                           0, dwarf::DW_ATE_boolean, DINode::FlagZero);
    Out.Element = nameOf(Content);
    return true;
  }
  const DIDerivedType *Pointer = firstPointer(&T);
  if (!Pointer)
    return false;
  StringRef Target = Name.drop_front();
  if (!Target.consume_front("mut "))
    Target.consume_front("const ");
  Out.IsMutable = true;
  if ((Name.starts_with('&') || Name.starts_with('*')) &&
      Target.starts_with('[')) {
    Out.Kind = TypeKind::Slice;
    Out.IsMutable = writesThrough(Name, Pointer->getBaseType());
  } else if (Name == "ptxforge::out::Out") {
    Out.Kind = TypeKind::Out;
  } else if (Name == "ptxforge::out::OutRows") {
    Out.Kind = TypeKind::OutRows;
  } else if (Name == "ptxforge::out::OutGrid") {
    Out.Kind = TypeKind::OutGrid;
  } else {
    return Out.IsMutable = false;
  }
  Out.Element = nameOf(Pointer->getBaseType());
  return true;
}

void RustTypes::describeComposite(const DICompositeType &T, DataType &Out) {
  if (describeKnown(T, Out))
    return;
  if (T.getTag() == dwarf::DW_TAG_array_type) {
    Out.Kind = TypeKind::Array;
    Out.Element = nameOf(T.getBaseType());
    return;
  }
  if (T.getTag() == dwarf::DW_TAG_enumeration_type && Out.Size <= 8) {
    Out.Kind = TypeKind::Enum;
    Out.Element = nameOf(T.getBaseType());
    Out.IsRestricted = true;
    for (const DINode *Node : T.getElements())
      if (const auto *V = dyn_cast_or_null<DIEnumerator>(Node))
        Out.Values.push_back(
            {V->getName().str(), APSInt(V->getValue(), V->isUnsigned())
                                     .extOrTrunc(64)
                                     .getSExtValue()});
    return;
  }
  // No host can make an enum with data, a reference to str or dyn, or what core
  // keeps private, such as NonZero.
  std::string Path = pathOfType(&T);
  SmallVector<const DIDerivedType *> Fields = fieldsOf(T);
  Out.IsRestricted =
      !all_of(T.getElements(), IsaAndPresentPred<DIDerivedType>) ||
      Path.starts_with('&') || Path.starts_with('*') ||
      (Path.starts_with("core::") &&
       !all_of(Fields, std::mem_fn(&DIType::isPublic)) &&
       T.getTag() != dwarf::DW_TAG_union_type);
  if (Out.IsRestricted)
    return;
  Out.Kind = T.getTag() == dwarf::DW_TAG_union_type ? TypeKind::Union
                                                    : TypeKind::Struct;
  for (const DIDerivedType *Field : Fields) {
    // The fields of a tuple are __0 and so on.
    StringRef Name = Field->getName();
    if (unsigned Index = 0;
        Name.starts_with("__") && !Name.drop_front(2).getAsInteger(10, Index))
      Name = Name.drop_front(2);
    Out.Fields.push_back({Name.str(), nameOf(Field->getBaseType()),
                          Field->getOffsetInBits() / 8});
  }
}

void RustTypes::finish() {
  for (size_t Next = 0; Next < Pending.size(); ++Next) {
    const DIType *T = Pending[Next];
    DataType &Out = Places[T]->second;
    if (!T || isa<DISubroutineType>(T)) {
      Out.Kind = TypeKind::Void;
      continue;
    }
    Out.Size = sizeOfType(T);
    Out.Alignment = PowerOf2Ceil(std::max<uint64_t>(
        isa<DIBasicType>(T) ? Out.Size : T->getAlignInBytes(), 1));
    if (const auto *Scalar = dyn_cast<DIBasicType>(T)) {
      Out.Kind = kindOfScalar(*Scalar);
    } else if (const auto *Composite = dyn_cast<DICompositeType>(T)) {
      describeComposite(*Composite, Out);
    } else if (const DIDerivedType *Pointer = firstPointer(T)) {
      StringRef Name = T->getName();
      if (!Name.starts_with('&') && !Name.starts_with('*')) {
        Out.IsRestricted = true; // A function, or a Box.
        continue;
      }
      Out.Kind =
          Name.starts_with('&') ? TypeKind::Reference : TypeKind::Pointer;
      Out.IsMutable = writesThrough(Name, Pointer->getBaseType());
      Out.Element = nameOf(Pointer->getBaseType());
    }
  }
}

static std::optional<Signature> fromRustDebugInfo(const Function &Kernel) {
  const DISubprogram *Info = Kernel.getSubprogram();
  // Line tables give each function an empty type.
  if (!Info || !Info->getUnit() || !Info->getType() ||
      Info->getType()->getTypeArray().size() == 0 ||
      Info->getUnit()->getSourceLanguage().getName() != dwarf::DW_LANG_Rust)
    return std::nullopt;
  DenseMap<uint64_t, StringRef> Names;
  for (const auto *Node : Info->getRetainedNodes())
    if (const auto *Variable = dyn_cast_or_null<DILocalVariable>(Node))
      Names[Variable->getArg()] = Variable->getName();
  // Without optimization none is retained.
  for (const BasicBlock &Block : Kernel)
    for (const Instruction &I : Block)
      for (const DbgVariableRecord &Use : filterDbgVars(I.getDbgRecordRange()))
        if (const DILocalVariable *Variable = Use.getVariable();
            Variable->getScope() == Info)
          Names[Variable->getArg()] = Variable->getName();

  Signature S{Kernel.getName().str()};
  RustTypes Types(S);
  auto List = Info->getType()->getTypeArray();
  for (unsigned Index = 1; Index < List.size(); ++Index)
    if (sizeOfType(List[Index]))
      S.Parameters.push_back(
          {Names.lookup(Index).str(), Types.nameOf(List[Index])});
  Types.finish();
  return S;
}

void noteSignature(Function &Kernel, const Signature &S) {
  LLVMContext &Context = Kernel.getContext();
  Kernel.setMetadata(SignatureKind,
                     MDNode::get(Context, MDString::get(Context, S.encode())));
}

static std::optional<Signature> fromNote(const MDNode &Note) {
  if (Note.getNumOperands() == 1)
    if (const auto *Text = dyn_cast_or_null<MDString>(Note.getOperand(0)))
      return Signature::decode(Text->getString());
  return std::nullopt;
}

void readSignatures(const Module &M, Signatures &Found) {
  for (const Function &F : M) {
    if (!isKernel(F))
      continue;
    const MDNode *Note = F.getMetadata(SignatureKind);
    if (std::optional<Signature> S =
            Note ? fromNote(*Note) : fromRustDebugInfo(F))
      Found[F.getName().str()] = std::move(*S);
  }
}

void forgetSignatures(Module &M) {
  unsigned Kind = M.getMDKindID(SignatureKind);
  for (Function &F : M)
    F.eraseMetadata(Kind);
}

} // namespace ptxforge

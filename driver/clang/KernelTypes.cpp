// Reads the types of kernels' parameters from the AST. Debug info would cost
// more, and does not tell alignments.

#include "driver/clang/KernelTypes.h"
#include "passes/prepare/Signatures.h"
#include "passes/utils/IRUtils.h"
#include "target/backend/Compat.h"
#include "clang/AST/ASTContext.h"
#include "clang/AST/DeclCXX.h"
#include "clang/AST/RecordLayout.h"
#include "clang/CodeGen/ModuleBuilder.h"
#include "llvm/IR/Module.h"

using namespace clang;

namespace ptxforge {
namespace {

class ClangTypes {
public:
  ClangTypes(const ASTContext &Context, Signature &S)
      : Context(Context), S(S),
        Spelling(withoutPlaces(Context.getPrintingPolicy())) {}

  /// Its name in the table, where it is described by finish().
  std::string nameOf(QualType T);
  void finish();

private:
  void describe(QualType T, DataType &Out);
  bool addFields(const RecordDecl &Record, uint64_t Start, DataType &Out);

  const ASTContext &Context;
  Signature &S;
  PrintingPolicy Spelling;
  llvm::DenseMap<QualType, TypeTable::iterator> Places;
  /// A list and no recursion, since pointers may lead far.
  SmallVector<QualType> Pending;
};

} // namespace

std::string ClangTypes::nameOf(QualType T) {
  Qualifiers Dropped;
  T = Context.getUnqualifiedArrayType(T.getCanonicalType(), Dropped);
  auto [Place, IsNew] = Places.try_emplace(T);
  if (IsNew) {
    Place->second = S.addType(T.getAsString(Spelling));
    Pending.push_back(T);
  }
  return Place->second->first;
}

/// The fields of bases count as its own. False if offsets cannot describe it.
bool ClangTypes::addFields(const RecordDecl &Record, uint64_t Start,
                           DataType &Out) {
  const ASTRecordLayout &Layout = Context.getASTRecordLayout(&Record);
  if (const auto *Class = dyn_cast<CXXRecordDecl>(&Record)) {
    if (Class->isDynamicClass())
      return false;
    for (const CXXBaseSpecifier &Specifier : Class->bases())
      if (const CXXRecordDecl *Base = Specifier.getType()->getAsCXXRecordDecl();
          !addFields(*Base,
                     Start + Layout.getBaseClassOffset(Base).getQuantity(),
                     Out))
        return false;
  }
  for (const FieldDecl *Field : Record.fields()) {
    if (Field->isBitField() || Field->isPotentiallyOverlapping())
      return false;
    if (Context.getTypeSize(Field->getType()))
      Out.Fields.push_back(
          {Field->getNameAsString(), nameOf(Field->getType()),
           Start + Layout.getFieldOffset(Field->getFieldIndex()) / 8});
  }
  return true;
}

void ClangTypes::describe(QualType T, DataType &Out) {
  if (T->isIncompleteType() || T->isFunctionType()) {
    Out.Kind = TypeKind::Void;
    return;
  }
  Out.Size = Context.getTypeSizeInChars(T).getQuantity();
  Out.Alignment = Context.getTypeAlignInChars(T).getQuantity();
  if (T->isPointerType() || T->isReferenceType()) {
    Out.Kind = T->isPointerType() ? TypeKind::Pointer : TypeKind::Reference;
    Out.Element = nameOf(T->getPointeeType());
    Out.IsMutable = !T->getPointeeType().isConstQualified();
  } else if (const auto *Array = Context.getAsConstantArrayType(T)) {
    Out.Kind = TypeKind::Array;
    Out.Element = nameOf(Array->getElementType());
  } else if (const EnumDecl *Enum = T->getAsEnumDecl(); Enum && Out.Size <= 8) {
    Out.Kind = TypeKind::Enum;
    Out.Element = nameOf(Enum->getIntegerType());
    for (const EnumConstantDecl *V : Enum->enumerators())
      Out.Values.push_back({V->getNameAsString(),
                            V->getInitVal().extOrTrunc(64).getSExtValue()});
  } else if (const RecordDecl *Record = T->getAsRecordDecl()) {
    if (addFields(*Record, 0, Out))
      Out.Kind = Record->isUnion() ? TypeKind::Union : TypeKind::Struct;
    else
      Out.Fields.clear();
  } else if (T->isBooleanType()) {
    Out.Kind = TypeKind::Bool;
  } else if (T->isBuiltinType() && T->isIntegerType()) {
    Out.Kind = T->isSignedIntegerType() ? TypeKind::Int : TypeKind::Uint;
  } else if (T->isRealFloatingType() && !T->isBFloat16Type()) {
    Out.Kind = TypeKind::Float;
  }
}

void ClangTypes::finish() {
  for (size_t Next = 0; Next < Pending.size(); ++Next)
    describe(Pending[Next], Places[Pending[Next]]->second);
}

void noteKernelTypes(llvm::Module &M, CodeGenerator &Generator) {
  for (llvm::Function &F : M) {
    const auto *Kernel = isKernel(F) && !F.isDeclaration()
                             ? dyn_cast_or_null<FunctionDecl>(
                                   Generator.GetDeclForMangledName(F.getName()))
                             : nullptr;
    if (!Kernel)
      continue;
    const ASTContext &Context = Kernel->getASTContext();
    Signature S;
    llvm::raw_string_ostream Name(S.Name);
    Kernel->getNameForDiagnostic(
        Name, withoutPlaces(Context.getPrintingPolicy()), /*Qualified=*/false);
    ClangTypes Types(Context, S);
    for (const ParmVarDecl *Parameter : Kernel->parameters())
      if (Context.getTypeSize(Parameter->getType()))
        S.Parameters.push_back(
            {Parameter->getNameAsString(), Types.nameOf(Parameter->getType())});
    Types.finish();
    noteSignature(F, S);
  }
}

} // namespace ptxforge

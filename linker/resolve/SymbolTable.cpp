// The rules are ELF's, with two exceptions that make the order of archives
// irrelevant: every archive is searched for every name, and among archives a
// strong definition beats an earlier weak one.

#include "linker/resolve/SymbolTable.h"
#include "linker/input/ReadModule.h"
#include "linker/resolve/Runtime.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/RuntimeNames.h"
#include "support/Activity.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "llvm/IR/AutoUpgrade.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

using Strength = Symbol::Strength;

OpenFile::OpenFile() = default;
OpenFile::~OpenFile() = default;

static Strength strengthOf(const GlobalValue *GV) {
  if (!GV || GV->isDeclarationForLinker() || GV->hasLocalLinkage() ||
      isLLVMList(*GV))
    return Strength::None;
  if (GV->hasCommonLinkage())
    return Strength::Common;
  return GV->isWeakForLinker() ? Strength::Weak : Strength::Strong;
}

SymbolTable::SymbolTable(const InputFiles &Files, Runtime &TheRuntime,
                         LLVMContext &Context, Diagnostics &Diag)
    : TheRuntime(TheRuntime), Context(Context), Diag(Diag) {
  for (const InputFile &Object : Files.Objects) {
    if (OpenFile *File = open(Object)) {
      File->IsNamed = true;
      link(*File);
    }
  }
  for (const ArchiveFile &Archive : Files.Archives)
    for (const InputFile *Member : Index.addSymbolTable(Archive))
      if (OpenFile *File = open(*Member))
        for (GlobalValue &GV : File->M->global_values())
          if (strengthOf(&GV) != Strength::None)
            Index.add(Symbols.try_emplace(GV.getName()).first->first(),
                      *Member);
}

OpenFile *SymbolTable::open(const InputFile &File) {
  auto [Entry, IsNew] = ByFile.try_emplace(&File, nullptr);
  std::unique_ptr<Module> M;
  if (!IsNew || !Diag.expect(readModule(File, Context).moveInto(M)))
    return Entry->second;
  OpenFile &Result = Opened.emplace_back();
  Result.File = &File;
  Result.M = std::move(M);
  ByModule[Result.M.get()] = &Result;
  return Entry->second = &Result;
}

/// An alias names a body, whatever becomes of that body's own name. So a weak
/// definition with an alias is made local, and a weak alias takes its name.
static void pinAliasees(Module &M) {
  struct Pin {
    GlobalAlias *Alias;
    GlobalObject *Object;
    APInt Offset;
  };
  SmallVector<Pin> Pins;
  for (GlobalAlias &Alias : M.aliases()) {
    APInt Offset(64, 0);
    auto *Object = dyn_cast<GlobalObject>(
        Alias.getAliasee()->stripAndAccumulateConstantOffsets(
            M.getDataLayout(), Offset, /*AllowNonInbounds=*/true));
    if (Object && Object->hasWeakAnyLinkage() &&
        Object->getType() == Alias.getType())
      Pins.push_back({&Alias, Object, Offset});
  }
  for (const Pin &P : Pins) {
    if (P.Object->hasLocalLinkage())
      continue;
    auto *Name = GlobalAlias::create(P.Object->getValueType(),
                                     P.Object->getAddressSpace(),
                                     P.Object->getLinkage(), "", &M);
    Name->takeName(P.Object);
    P.Object->replaceAllUsesWith(Name);
    P.Object->setName(Name->getName() + ".llvm.");
    P.Object->setLinkage(GlobalValue::InternalLinkage);
    Name->setAliasee(P.Object);
  }
  for (const Pin &P : Pins)
    P.Alias->setAliasee(ConstantExpr::getGetElementPtr(
        Type::getInt8Ty(M.getContext()), P.Object,
        ConstantInt::get(M.getContext(), P.Offset)));
}

/// Does what the bitcode reader does only once it has read a whole module.
bool SymbolTable::prepare(OpenFile &File) {
  if (std::exchange(File.IsLinked, true))
    return false;
  Activity Doing(Activity::Reading, File.File->Name);
  Linked.push_back(&File);
  if (Error E = File.M->materializeMetadata())
    return Diag.expect(badBitcode(*File.File, std::move(E)));
  UpgradeNVVMAnnotations(*File.M);
  File.IsFromRustc = isFromRustc(*File.M);
  return true;
}

void SymbolTable::link(OpenFile &File) {
  if (!prepare(File))
    return;
  Activity Doing(Activity::Reading, File.File->Name);
  pinAliasees(*File.M);
  for (GlobalValue &GV : File.M->global_values()) {
    if (strengthOf(&GV) == Strength::None)
      continue;
    // The first file with a comdat supplies all its members.
    const Comdat *Group = GV.getComdat();
    if (!Group || Group->getSelectionKind() == Comdat::NoDeduplicate ||
        ComdatOwners.try_emplace(Group->getName(), &File).first->second ==
            &File)
      define(File, GV);
  }
}

/// Whether common symbol \p New is the larger. Both get the larger alignment.
static bool mergeCommon(GlobalValue &Old, GlobalValue &New) {
  auto &A = cast<GlobalVariable>(Old), &B = cast<GlobalVariable>(New);
  const DataLayout &DL = B.getDataLayout();
  Align Alignment =
      std::max(DL.getPreferredAlign(&A), DL.getPreferredAlign(&B));
  A.setAlignment(Alignment);
  B.setAlignment(Alignment);
  return DL.getTypeAllocSize(B.getValueType()) >
         DL.getTypeAllocSize(A.getValueType());
}

void SymbolTable::define(OpenFile &File, GlobalValue &GV) {
  Symbol &S = get(GV.getName());
  Strength Old = S.TheStrength, New = strengthOf(&GV);
  if (Old == Strength::Strong && New == Strength::Strong)
    Diag.error("duplicate symbol: " + displayName(GV.getName()) +
               note("defined in " + S.Owner->File->Name) +
               note("defined in " + File.File->Name) +
               help("remove one of the two, or make it local"));
  bool BothCommon = Old == Strength::Common && New == Strength::Common;
  if (BothCommon ? !mergeCommon(*S.Definition, GV) : New <= Old)
    return;
  S.Definition = &GV;
  S.Owner = &File;
  S.TheStrength = New;
  if (S.Imported)
    Overridden.push_back(&S);
}

OpenFile *SymbolTable::searchArchives(StringRef Name) {
  SmallVector<const InputFile *, 1> Members;
  Diag.expect(Index.find(Name).moveInto(Members));
  OpenFile *First = nullptr;
  for (const InputFile *Member : Members) {
    OpenFile *File = open(*Member);
    const GlobalValue *GV = File ? File->M->getNamedValue(Name) : nullptr;
    if (strengthOf(GV) == Strength::None)
      continue;
    // All ODR definitions are alike, so there is no better one to look for.
    if (!GV->isInterposable())
      return File;
    if (!First)
      First = File;
  }
  return First;
}

Symbol &SymbolTable::resolve(StringRef Name) {
  Symbol &S = get(Name);
  if (std::exchange(S.Searched, true) || S.TheStrength == Strength::Strong ||
      (S.Owner && S.Owner->IsNamed))
    return S;

  OpenFile *Member = searchArchives(Name);
  bool IsStrong =
      Member && strengthOf(Member->M->getNamedValue(Name)) == Strength::Strong;
  Runtime::Definition Supplied =
      IsStrong ? Runtime::Definition() : TheRuntime.find(Name);
  OpenFile *Library = Supplied.File ? open(*Supplied.File) : nullptr;
  if (Library) {
    // A library's other symbols must not clash with the user's, so they are
    // not defined. One that is already imported is known by its own name.
    prepare(*Library);
    Symbol &Own = Supplied.Name == Name ? S : resolve(Supplied.Name);
    GlobalValue *GV =
        &Own == &S ? Library->M->getNamedValue(Name) : Own.Definition;
    if (GV && !GV->isDeclaration()) {
      S.Definition = GV;
      S.Owner = Library;
      S.TheStrength = Strength::Weak;
      return S;
    }
  }
  if (Member && (IsStrong || !S.Definition))
    link(*Member);
  if (S.Definition && S.TheStrength == Strength::Weak && isMathFunction(Name))
    TheRuntime.noteBuiltinsUsed();
  return S;
}

GlobalValue *SymbolTable::peek(StringRef Name) {
  if (GlobalValue *Known = get(Name).Definition)
    return Known;
  OpenFile *Member = searchArchives(Name);
  return Member ? Member->M->getNamedValue(Name) : nullptr;
}

} // namespace ptxforge

// All modules share one LLVMContext, so a live global need not be copied: its
// body is read, it is unhooked from its module and hooked into the linked one,
// and its operands are pointed at the definitions that won, which makes those
// live in turn. Each global moves at most once, and dead code is never read.
//
// llvm::IRMover consumes a whole module in one step. It would need every live
// symbol known first, and could not come back for a runtime function.
//
// A panic's message names Rust's formatters, and they name most of `core`. But
// only an indirect call can run them, and a program whose panic handler ignores
// the message seldom has one. So until one turns up, an empty function stands
// in for a formatter of which only the address is wanted.

#include "linker/resolve/Importer.h"
#include "linker/input/ReadModule.h"
#include "linker/resolve/SymbolTable.h"
#include "linker/resolve/TargetClaims.h"
#include "passes/Passes.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "passes/utils/RuntimeNames.h"
#include "passes/utils/StdNames.h"
#include "support/Activity.h"
#include "support/Demangle.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/IR/Constants.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Instructions.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/TimeProfiler.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"
#include "llvm/Transforms/Utils/ValueMapper.h"

using namespace llvm;

namespace ptxforge {

class Importer::Impl final : public ValueMaterializer {
public:
  Impl(Module &Linked, SymbolTable &Symbols, TargetClaims &Claims,
       Diagnostics &Diag)
      : Linked(Linked), Symbols(Symbols), Claims(Claims), Diag(Diag),
        Mapper(Mapped, RF_NoModuleLevelChanges | RF_IgnoreMissingLocals,
               nullptr, this) {}

  StringSet<> importRoots(const Program &P, const Config &C);
  bool importMissing();
  void finish();

private:
  std::vector<GlobalValue *> findRoots(const Program &P, const Config &C);
  bool dropsDebugInfo(const Module &Source) const;
  Value *materialize(Value *V) override;
  GlobalValue &bind(GlobalValue &Reference);
  GlobalValue &bindAddress(GlobalValue &Reference);
  void replaceStandIns();
  GlobalValue &import(Symbol &S, GlobalValue &Fallback);
  Constant *castFor(GlobalValue &Reference, GlobalValue &Definition);
  void replace(GlobalValue &Old, GlobalValue &New);
  GlobalValue &take(GlobalValue &GV);
  void remap(GlobalValue &GV);
  void importLists(const OpenFile &File);
  void drain();

  Module &Linked;
  SymbolTable &Symbols;
  TargetClaims &Claims;
  Diagnostics &Diag;
  ValueToValueMapTy Mapped;
  ValueMapper Mapper;
  /// Moved, but with operands still in their old module.
  std::deque<std::pair<GlobalValue *, const InputFile *>> Pending;
  size_t ListsDone = 0;
  std::map<std::string, SmallVector<WeakTrackingVH>> Lists;
  StringSet<> Used;
  bool KeepRustDebugInfo = true;
  /// By the first reference to the formatter's definition, or to its symbol.
  MapVector<const void *, std::pair<GlobalValue *, Function *>> StandIns;
  bool MayCallAnything = false;
};

bool Importer::Impl::dropsDebugInfo(const Module &Source) const {
  return getDebugMetadataVersionFromModule(Source) != DEBUG_METADATA_VERSION ||
         (!KeepRustDebugInfo && Symbols.fileOf(Source).IsFromRustc);
}

/// Reads \p GV and moves it into the linked module.
GlobalValue &Importer::Impl::take(GlobalValue &GV) {
  if (GV.getParent() == &Linked)
    return GV;
  Module &Source = *GV.getParent();
  const InputFile &File = *Symbols.fileOf(Source).File;
  Activity Doing(Activity::Reading, File.Name);
  auto *F = dyn_cast<Function>(&GV);
  if (Error E = GV.materialize()) {
    Diag.expect(badBitcode(File, std::move(E)));
    F->deleteBody();
  }

  // A name that other files can see must stay as it is.
  std::string Name = GV.getName().str();
  if (GlobalValue *Holder = Linked.getNamedValue(Name)) {
    if (GV.hasLocalLinkage() && !Holder->hasLocalLinkage())
      vacateName(Source, Name);
    else
      vacateName(Linked, Name);
  }
  if (auto *Object = dyn_cast<GlobalObject>(&GV)) {
    Object->setComdat(nullptr);
    if (!GV.isDeclaration())
      setInputFile(*Object, File.Name);
  }
  GV.removeFromParent();
  if (auto *Variable = dyn_cast<GlobalVariable>(&GV)) {
    Linked.insertGlobalVariable(Variable);
    if (dropsDebugInfo(Source))
      Variable->eraseMetadata(LLVMContext::MD_dbg);
  } else if (auto *Alias = dyn_cast<GlobalAlias>(&GV)) {
    Linked.insertAlias(Alias);
  } else if (!F) {
    Linked.insertIFunc(cast<GlobalIFunc>(&GV));
  } else {
    Linked.getFunctionList().push_back(F);
    Claims.addFunction(*F, File);
    // One target holds for the whole module.
    F->removeFnAttr("target-cpu");
    F->removeFnAttr("target-features");
    if (File.IsMathLibrary)
      F->addFnAttr(MathLibraryAttribute);
    else if (!F->isDeclaration() && isWrittenByRustc(Source))
      F->addFnAttr(RustAttribute);
    if (F->getSubprogram() && dropsDebugInfo(Source))
      stripDebugInfo(*F);
  }
  if (GV.hasAvailableExternallyLinkage())
    GV.setLinkage(GlobalValue::LinkOnceODRLinkage);
  Pending.emplace_back(&GV, &File);
  return GV;
}

/// Rust declares a CUDA variable without its address space.
Constant *Importer::Impl::castFor(GlobalValue &Reference,
                                  GlobalValue &Definition) {
  unsigned Wanted = Reference.getAddressSpace();
  unsigned Actual = Definition.getAddressSpace();
  if (Wanted != Actual && Wanted && Actual)
    Diag.error(displayName(Definition.getName()) +
               " is declared in address space " + Twine(Wanted) + " by " +
               Reference.getParent()->getModuleIdentifier() +
               ", but is in address space " + Twine(Actual) +
               note("defined as " + nameAndFile(Definition)) +
               help("make the declaration agree with the definition"));
  return ConstantExpr::getPointerBitCastOrAddrSpaceCast(&Definition,
                                                        Reference.getType());
}

/// Leaves \p Old in the linked module, dead.
void Importer::Impl::replace(GlobalValue &Old, GlobalValue &New) {
  if (&Old == &New)
    return;
  Old.replaceAllUsesWith(castFor(Old, New));
  if (!Old.isDeclaration())
    Old.setLinkage(GlobalValue::InternalLinkage);
}

/// If nothing defines \p S, \p Fallback, a reference to it, stands in.
GlobalValue &Importer::Impl::import(Symbol &S, GlobalValue &Fallback) {
  GlobalValue *Old = S.Imported;
  GlobalValue *Best = S.Definition;
  if (!Best)
    Best = Old && (!Old->isDeclaration() || Fallback.isDeclaration())
               ? Old
               : &Fallback;
  S.Imported = &take(*Best);
  if (Old)
    replace(*Old, *Best);
  return *Best;
}

GlobalValue &Importer::Impl::bind(GlobalValue &Reference) {
  if (Reference.hasLocalLinkage() || Reference.getParent() == &Linked)
    return take(Reference);
  StringRef Name = Reference.getName();
  bool IsWeak = Reference.hasExternalWeakLinkage();
  GlobalValue &Bound =
      import(IsWeak || Name.starts_with("llvm.") ? Symbols.get(Name)
                                                 : Symbols.resolve(Name),
             Reference);
  if (!IsWeak && Bound.hasExternalWeakLinkage())
    Bound.setLinkage(GlobalValue::ExternalLinkage);
  return Bound;
}

GlobalValue &Importer::Impl::bindAddress(GlobalValue &Reference) {
  auto *F = dyn_cast<Function>(&Reference);
  if (MayCallAnything || !F || F->getParent() == &Linked ||
      F->hasExternalWeakLinkage() || !isRustFormatter(F->getName()))
    return bind(Reference);
  const void *Key = F->hasLocalLinkage() ? static_cast<void *>(F)
                                         : &Symbols.get(F->getName());
  Function *&StandIn =
      StandIns.try_emplace(Key, F, nullptr).first->second.second;
  if (!StandIn) {
    StandIn =
        Function::Create(F->getFunctionType(), GlobalValue::InternalLinkage,
                         F->getName() + ".llvm.", Linked);
    LLVMContext &Context = F->getContext();
    new UnreachableInst(Context, BasicBlock::Create(Context, "", StandIn));
  }
  return *StandIn;
}

void Importer::Impl::replaceStandIns() {
  for (auto [Reference, StandIn] : StandIns.values())
    replace(*StandIn, bind(*Reference));
  StandIns.clear();
}

Value *Importer::Impl::materialize(Value *V) {
  auto *Reference = dyn_cast<GlobalValue>(V);
  return Reference ? castFor(*Reference, bindAddress(*Reference)) : nullptr;
}

void Importer::Impl::remap(GlobalValue &GV) {
  auto RemapOperands = [&](User &U, const Use *Callee) {
    for (Use &Operand : U.operands()) {
      auto *C = dyn_cast_or_null<Constant>(Operand.get());
      if (!C || isa<ConstantData, BlockAddress>(C))
        continue;
      // Most are globals, and the mapper's table is slower than the symbols'.
      if (auto *Named = dyn_cast<GlobalValue>(C))
        Operand.set(castFor(*Named, &Operand == Callee ? bind(*Named)
                                                       : bindAddress(*Named)));
      else
        Operand.set(Mapper.mapConstant(*C));
    }
  };
  RemapOperands(GV, isa<GlobalAlias>(GV) ? GV.op_begin() : nullptr);
  auto *F = dyn_cast<Function>(&GV);
  if (!F)
    return;
  for (Instruction &I : instructions(*F)) {
    auto *Call = dyn_cast<CallBase>(&I);
    if (Call && Call->isInlineAsm())
      // A place in the front end's memory, which any edit above it moves.
      I.setMetadata("srcloc", nullptr);
    MayCallAnything |= Call && mayCallAnything(*Call);
    RemapOperands(I, Call ? &Call->getCalledOperandUse() : nullptr);
  }
}

/// Imports the elements of llvm.used, llvm.global_ctors and their like.
void Importer::Impl::importLists(const OpenFile &File) {
  Activity Doing(Activity::Reading, File.File->Name);
  MayCallAnything |= !File.M->getModuleInlineAsm().empty();
  for (StringRef Name : {"llvm.used", "llvm.compiler.used", "llvm.global_ctors",
                         "llvm.global_dtors"}) {
    GlobalVariable *List = File.M->getNamedGlobal(Name);
    if (!List || !List->hasInitializer())
      continue;
    for (GlobalValue *Element : referencesOf(*List)) {
      if (Name == "llvm.used" && !Element->hasLocalLinkage())
        Used.insert(Element->getName());
      Lists[Name.str()].emplace_back(&bind(*Element));
    }
  }
}

void Importer::Impl::drain() {
  while (true) {
    for (Symbol *S : Symbols.takeOverridden())
      import(*S, *S->Imported);
    if (MayCallAnything && !StandIns.empty())
      replaceStandIns();
    if (!Pending.empty()) {
      auto [GV, File] = Pending.front();
      Pending.pop_front();
      Activity Doing(Activity::Reading, File->Name);
      remap(*GV);
    } else if (ListsDone < Symbols.linked().size()) {
      importLists(*Symbols.linked()[ListsDone++]);
    } else {
      return;
    }
  }
}

static bool isOfferedToHost(const GlobalValue &GV) {
  const auto *Variable = dyn_cast<GlobalVariable>(&GV);
  return !GV.hasLocalLinkage() && !GV.isDeclarationForLinker() &&
         (isKernel(GV) || (Variable && Variable->isExternallyInitialized()));
}

/// rustc asks a cdylib to export all unmangled names, also those by which the
/// parts of std find each other.
static bool isStdsOwn(const GlobalValue *GV) {
  if (const auto *F = dyn_cast_if_present<Function>(GV))
    return F->hasFnAttribute(std_name::OwnAttribute);
  const auto *Variable = dyn_cast_if_present<GlobalVariable>(GV);
  return Variable && Variable->hasAttribute(std_name::OwnAttribute);
}

/// The roots that are defined, in the order in which the inputs define them.
std::vector<GlobalValue *> Importer::Impl::findRoots(const Program &P,
                                                     const Config &C) {
  DenseSet<const GlobalValue *> Wanted;
  StringSet<> Seen;
  for (const std::string &Name : P.Exports)
    if (!Symbols.resolve(Name).Definition && !C.Passes.AllowUndefined &&
        Seen.insert(Name).second)
      Diag.error("undefined symbol: " + displayName(Name) +
                 note("referenced by --export-symbol") +
                 help("export a name that one of the inputs defines, as it is "
                      "mangled"));
  for (const std::string &Name : P.Exports)
    if (GlobalValue *GV = Symbols.get(Name).Definition; !isStdsOwn(GV))
      Wanted.insert(GV);

  // rustc does not export a program's `main`, which std's system can start.
  if (GlobalValue *Main = Symbols.get("main").Definition;
      Main && Symbols.peek(std_name::Start))
    Wanted.insert(Main);

  // That is how ptxcc exports what has an unmangled name in Rust.
  for (const OpenFile *File : Symbols.linked())
    if (GlobalVariable *List = File->M->getNamedGlobal("llvm.used"))
      for (GlobalValue *Element : referencesOf(*List))
        if (!Element->hasLocalLinkage() && !Element->isDeclaration())
          Wanted.insert(Element);

  SmallVector<const OpenFile *> Files(Symbols.linked());
  std::ranges::sort(Files, {}, [](const OpenFile *F) { return F->File->Rank; });
  std::vector<GlobalValue *> Roots;
  for (const OpenFile *File : Files)
    for (GlobalValue &GV : File->M->global_values())
      if (Wanted.contains(&GV) || (File->IsNamed && isOfferedToHost(GV)))
        Roots.push_back(&GV);
  return Roots;
}

StringSet<> Importer::Impl::importRoots(const Program &P, const Config &C) {
  TimeTraceScope Timer("Import");
  KeepRustDebugInfo = C.KeepRustDebugInfo;
  // A later link may add the call.
  MayCallAnything = C.Passes.AllowUndefined || C.emitsIR();
  StringSet<> Roots;
  for (GlobalValue *GV : findRoots(P, C)) {
    Roots.insert(GV->getName());
    bind(*GV);
  }
  for (const std::string &Name : P.Exports) {
    if (isStdsOwn(Symbols.get(Name).Definition))
      continue;
    Roots.insert(Name);
    // A runtime library may define it under another name.
    if (Symbol &S = Symbols.get(Name); S.Definition)
      Roots.insert(import(S, *S.Definition).getName());
  }
  drain();
  Roots.insert_range(Used.keys());
  // The list holds what is local and still within the host's reach.
  if (Roots.empty() && !Lists.contains("llvm.compiler.used") && Diag.ok() &&
      &P == &C.Programs.front() &&
      all_of(Symbols.linked(), [](const OpenFile *File) {
        return File->M->getModuleInlineAsm().empty();
      }))
    Diag.warn("the module is empty: it has no kernel and exports nothing" +
              help("define a kernel, keep a function with --export-symbol, or "
                   "the kernels of an archive with --whole-archive"));
  return Roots;
}

bool Importer::Impl::importMissing() {
  // With no roots imported, the lists of the named objects are not wanted.
  ListsDone = Symbols.linked().size();
  SmallVector<Function *> Missing;
  for (Function &F : Linked)
    if (F.isDeclaration() && !F.isIntrinsic() && !F.use_empty() &&
        !F.hasExternalWeakLinkage())
      Missing.push_back(&F);
  bool Found = false;
  for (Function *F : Missing) {
    Symbol &S = Symbols.resolve(F->getName());
    Found |= S.Definition != nullptr;
    replace(*F, import(S, *F));
  }
  drain();
  return Found;
}

static void copyModuleParts(const Module &Source, Module &Linked) {
  copyModuleAsm(Source, Linked);
  // What is left of the annotations marks textures and managed variables.
  if (const NamedMDNode *List = Source.getNamedMetadata("nvvm.annotations"))
    for (const MDNode *Node : List->operands())
      if (auto *GV = Node->getNumOperands()
                         ? mdconst::dyn_extract_or_null<GlobalValue>(
                               Node->getOperand(0))
                         : nullptr;
          GV && GV->getParent() == &Linked)
        Linked.getOrInsertNamedMetadata(List->getName())
            ->addOperand(const_cast<MDNode *>(Node));
}

static void copyDebugUnits(const Module &Source, Module &Linked) {
  NamedMDNode *Units = Source.getNamedMetadata("llvm.dbg.cu");
  if (!Units)
    return;
  Linked.setModuleFlag(Module::Warning, "Debug Info Version",
                       DEBUG_METADATA_VERSION);
  for (MDNode *Unit : Units->operands())
    Linked.getOrInsertNamedMetadata(Units->getName())->addOperand(Unit);
}

void Importer::Impl::finish() {
  for (const OpenFile *File : Symbols.linked()) {
    Activity Doing(Activity::Reading, File->File->Name);
    copyModuleParts(*File->M, Linked);
    if (!dropsDebugInfo(*File->M))
      copyDebugUnits(*File->M, Linked);
  }
  for (auto &[Name, Elements] : Lists) {
    SmallVector<GlobalValue *> Globals;
    for (Value *Element : Elements)
      Globals.push_back(cast<GlobalValue>(Element->stripPointerCasts()));
    if (Name.ends_with("used")) {
      appendToCompilerUsed(Linked, Globals);
      continue;
    }
    auto *Append =
        Name.ends_with("ctors") ? appendToGlobalCtors : appendToGlobalDtors;
    for (GlobalValue *GV : Globals)
      if (auto *F = dyn_cast<Function>(GV))
        Append(Linked, F, /*Priority=*/65535, nullptr);
  }
}

Importer::Importer(Module &Linked, SymbolTable &Symbols, TargetClaims &Claims,
                   Diagnostics &Diag)
    : Self(std::make_unique<Impl>(Linked, Symbols, Claims, Diag)) {}

Importer::~Importer() = default;

StringSet<> Importer::importRoots(const Program &P, const Config &C) {
  return Self->importRoots(P, C);
}

bool Importer::importMissing() { return Self->importMissing(); }

void Importer::finish() { Self->finish(); }

} // namespace ptxforge

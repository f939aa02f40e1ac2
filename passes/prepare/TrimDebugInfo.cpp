// A compile unit lists every type and variable of its source file, though the
// link keeps only a few of its functions. This lists only the units still in
// use, with only their live variables.
//
// When optimizing, a unit is also reduced to `.loc` and `.file` directives:
// ptxas -O3 refuses a module with debug sections.

#include "passes/Passes.h"
#include "target/backend/InlinedLines.h"
#include "llvm/IR/DebugInfo.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"

using namespace llvm;

namespace ptxforge {

/// The label arithmetic in debug sections came with this version.
static constexpr PtxVersion DebugSectionsPtx{75};

static DICompileUnit *directivesOnly(const DICompileUnit &Unit) {
  return DICompileUnit::getDistinct(
      Unit.getContext(), Unit.getSourceLanguage(), Unit.getFile(),
      Unit.getProducer(), /*IsOptimized=*/true, "", 0, "",
      DICompileUnit::DebugDirectivesOnly, nullptr, nullptr, nullptr, nullptr,
      nullptr, 0, false, false, DICompileUnit::DebugNameTableKind::None, false,
      "", "");
}

/// The scopes of the module's functions and of all inlined into them.
static SetVector<DILocalScope *> liveScopes(Module &M) {
  SetVector<DILocalScope *> Live;
  DenseSet<const DILocation *> Seen;
  auto Add = [&](const DILocation *Location) {
    for (; Location && Seen.insert(Location).second;
         Location = Location->getInlinedAt())
      for (DILocalScope *Scope = Location->getScope();
           Live.insert(Scope) && !isa<DISubprogram>(Scope);)
        Scope = cast<DILexicalBlockBase>(Scope)->getScope();
  };
  for (Function &F : M) {
    if (F.getSubprogram() && !F.isDeclaration())
      Live.insert(F.getSubprogram());
    for (Instruction &I : instructions(F)) {
      Add(I.getDebugLoc());
      for (const DbgRecord &Record : I.getDbgRecordRange())
        Add(Record.getDebugLoc());
      if (MDNode *Loop = I.getMetadata(LLVMContext::MD_loop))
        for (const MDOperand &Operand : Loop->operands())
          Add(dyn_cast_or_null<DILocation>(Operand));
    }
  }
  return Live;
}

static void keepLiveVariables(DICompileUnit &Unit,
                              const DenseSet<const Metadata *> &Live) {
  SmallVector<Metadata *> Kept;
  for (DIGlobalVariableExpression *Variable : Unit.getGlobalVariables())
    if (Live.contains(Variable))
      Kept.push_back(Variable);
  Unit.replaceGlobalVariables(MDTuple::get(Unit.getContext(), Kept));
  // A type that live code uses is still written.
  Unit.replaceEnumTypes(nullptr);
  Unit.replaceRetainedTypes(nullptr);
  Unit.replaceImportedEntities(nullptr);
}

static SetVector<DICompileUnit *> keepFull(Module &M) {
  SetVector<DICompileUnit *> Units;
  for (DILocalScope *Scope : liveScopes(M))
    if (auto *Subprogram = dyn_cast<DISubprogram>(Scope);
        Subprogram && Subprogram->getUnit())
      Units.insert(Subprogram->getUnit());
  DenseSet<const Metadata *> Variables;
  for (GlobalVariable &GV : M.globals()) {
    SmallVector<DIGlobalVariableExpression *, 1> Infos;
    GV.getDebugInfo(Infos);
    Variables.insert_range(Infos);
  }
  for (DICompileUnit *Unit : M.debug_compile_units()) {
    keepLiveVariables(*Unit, Variables);
    if (!Unit->getGlobalVariables().empty())
      Units.insert(Unit);
  }
  return Units;
}

/// PTX has no place for the checksum of a file. With it, each edit would make
/// all code of that file a miss of the cache.
static void dropChecksums(DIScope &Scope) {
  for (auto [Index, Operand] : enumerate(Scope.operands()))
    if (auto *File = dyn_cast_or_null<DIFile>(Operand.get()))
      Scope.replaceOperandWith(Index, DIFile::get(File->getContext(),
                                                  File->getFilename(),
                                                  File->getDirectory()));
}

static SetVector<DICompileUnit *> keepLines(Module &M) {
  // Not stripNonLineTableDebugInfo, which copies every scope and location.
  for (GlobalVariable &GV : M.globals())
    GV.eraseMetadata(LLVMContext::MD_dbg);
  for (Function &F : M)
    for (Instruction &I : instructions(F)) {
      I.dropDbgRecords();
      I.setMetadata(LLVMContext::MD_DIAssignID, nullptr);
      I.setMetadata("heapallocsite", nullptr);
    }

  DICompileUnit *Unit = nullptr;
  LLVMContext &Context = M.getContext();
  auto *NoType = DISubroutineType::get(Context, DINode::FlagZero, 0,
                                       MDTuple::get(Context, {}));
  for (DILocalScope *Scope : liveScopes(M)) {
    dropChecksums(*Scope);
    auto *Subprogram = dyn_cast<DISubprogram>(Scope);
    if (!Subprogram || !Subprogram->getUnit())
      continue;
    if (!Unit) {
      Unit = directivesOnly(*Subprogram->getUnit());
      dropChecksums(*Unit);
    }
    Subprogram->replaceUnit(Unit);
    Subprogram->replaceType(NoType);
    // Cut the links to types, which are most of the debug info.
    for (auto [Index, Operand] : enumerate(Subprogram->operands()))
      if (isa_and_nonnull<MDTuple, DISubprogram, DIType>(Operand.get()) &&
          Operand.get() != NoType)
        Subprogram->replaceOperandWith(Index, nullptr);
  }
  SetVector<DICompileUnit *> Units;
  if (Unit)
    Units.insert(Unit);
  return Units;
}

void trimDebugInfo(Module &M, PassContext &Ctx) {
  NamedMDNode *List = M.getNamedMetadata("llvm.dbg.cu");
  if (!List)
    return;
  if (Ctx.Options.StripDebug) {
    StripDebugInfo(M);
    return;
  }
  bool LinesOnly = Ctx.Options.optimizes() || Ctx.Options.LineInfoOnly;
  SetVector<DICompileUnit *> Units = LinesOnly ? keepLines(M) : keepFull(M);
  List->clearOperands();
  for (DICompileUnit *Unit : Units)
    List->addOperand(Unit);
  if (LinesOnly && !Units.empty() && Ctx.TheTarget.allows(InlinedAtPtx))
    Ctx.TheTarget.require(InlinedAtPtx, "line info");
  if (Ctx.TheTarget.ptx() < DebugSectionsPtx &&
      any_of(Units, [](const DICompileUnit *Unit) {
        return !Unit->isDebugDirectivesOnly() &&
               Unit->getEmissionKind() != DICompileUnit::NoDebug;
      }))
    Ctx.TheTarget.require(DebugSectionsPtx, "debug info at -O0");
}

} // namespace ptxforge

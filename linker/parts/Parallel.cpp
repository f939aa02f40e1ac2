// Optimized parts come back as bitcode and lowered ones as text, and are merged
// in the order of the parts.

#include "linker/parts/Parallel.h"
#include "linker/parts/Finish.h"
#include "linker/parts/MergePtx.h"
#include "passes/Passes.h"
#include "passes/pipeline/Optimize.h"
#include "passes/utils/Locator.h"
#include "support/Progress.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/Module.h"
#include "llvm/Linker/IRMover.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

/// Debug sections, and PTX written by hand, refer to the module as a whole.
static bool canMergeText(const Module &M) {
  return M.getModuleInlineAsm().empty() &&
         all_of(M.debug_compile_units(), [](const DICompileUnit *Unit) {
           return Unit->isDebugDirectivesOnly();
         });
}

Split ParallelSteps::split(std::vector<Part> Parts) {
  return {M, std::move(Parts), C.Passes.BisectLimit ? 1 : C.Threads,
          C.Passes.VerifyEach};
}

void ParallelSteps::run(Split &Whole, const Split::Task &Job,
                        PassContext &Ctx) {
  LinkCache None("");
  LinkCache &Used = IsHalved ? None : Cache;
  size_t Hits = Whole.run(Job, Used, Errors);
  if (Used.isOn())
    Ctx.Diag.log(Job.Doing + (": " + Twine(Hits)) + " of " +
                 Twine(Whole.size()) + " parts were in the cache");
}

static FinishedPart optimizePart(Split::Reader Read, bool IsInlined,
                                 const PartSettings &Settings,
                                 PassControl &Control) {
  std::unique_ptr<Module> Part = Read();
  StringSet<> Known;
  for (const GlobalObject &GO : Part->global_objects())
    Known.insert(GO.getName());
  if (!IsInlined)
    optimizeCalls(*Part, Settings.Spec, Settings.Passes, Control);
  optimizeFunctions(*Part, Settings.Spec, Settings.Passes, Control);
  if (!Settings.MayFinish)
    return {handBack(*Part)};
  if (auto Result = finishKernels(*Part, Known, Settings, Control))
    return *Result;
  // Only the whole module can tell what the message should be, if any.
  PartSettings Plain = Settings;
  Plain.MayFinish = false;
  return optimizePart(Read, IsInlined, Plain, Control);
}

/// Leaves the functions that variables name, as declarations.
static void dropFunctions(Module &M) {
  TimeTraceScope Timer("Drop functions");
  for (Function &F : M)
    if (!F.isDeclaration())
      F.deleteBody();
  for (Function &F : make_early_inc_range(M))
    if (F.use_empty())
      F.eraseFromParent();
}

static std::vector<GlobalObject *> ownedBy(ArrayRef<Part> Parts) {
  std::vector<GlobalObject *> Owned;
  for (const Part &P : Parts)
    append_range(Owned, P.Owned);
  return Owned;
}

static std::vector<std::string> functionNames(const Module &M) {
  std::vector<std::string> Names;
  for (const Function &F : M)
    Names.emplace_back(F.getName());
  return Names;
}

static void moveIn(IRMover &Mover, StringRef Bitcode) {
  std::unique_ptr<Module> Part =
      fromBitcode(Bitcode, Mover.getModule().getContext());
  std::vector<GlobalValue *> Defined;
  for (Function &F : *Part)
    if (!F.isDeclaration())
      Defined.push_back(&F);
  if (Error E = Mover.move(std::move(Part), Defined, {}, false))
    reportFatalInternalError(std::move(E));
}

/// Undoes what the split, and the merge, have done to the globals.
static void restoreGlobals(Module &M, const Split &Whole,
                           ArrayRef<std::string> Order) {
  for (GlobalObject &GO : M.global_objects()) {
    if (GO.isDeclaration())
      continue;
    if (Whole.Promoted.contains(GO.getName()))
      GO.setLinkage(GlobalValue::InternalLinkage);
    if (StringRef File = Whole.InputFiles.lookup(GO.getName()); !File.empty())
      setInputFile(GO, File);
  }
  // A part brings each function in where it first names it.
  for (const std::string &Name : Order)
    if (Function *F = M.getFunction(Name))
      M.getFunctionList().splice(M.end(), M.getFunctionList(),
                                 F->getIterator());
}

void ParallelSteps::optimize(PassContext Ctx) {
  TimeTraceScope Timer("Optimize");
  Progress::begin("optimizing");
  std::vector<Part> Parts;
  if (C.Passes.optimizes() && isWorthSplitting(M))
    Parts = partitionForOptimizer(M);
  if (Parts.empty()) {
    optimizeCalls(M, Ctx.machine(), C.Passes, Control);
    // What the inliner has made needs a name, for a part to refer to it.
    if (C.Passes.optimizes() &&
        all_of(M.global_values(), std::mem_fn(&Value::hasName)))
      Parts = halveForOptimizer(M);
    IsHalved = !Parts.empty();
  }
  if (Parts.empty())
    return optimizeFunctions(M, Ctx.machine(), C.Passes, Control);

  PartSettings Settings(C, Ctx.machine());
  // A half may name what the inliner has made, whose name is not yet legal.
  Settings.MayFinish = !C.emitsIR() && canMergeText(M) && !IsHalved;
  if (IsHalved)
    keepHeaviest(Parts);
  else
    markEntangled(M);
  std::vector<GlobalObject *> HandedOut = ownedBy(Parts);
  std::vector<std::string> Order = functionNames(M);
  Split Whole = split(std::move(Parts));
  std::optional<IRMover> Mover;
  run(Whole,
      {"optimizing", "optimize " + Settings.spell(),
       [&](Split::Reader Read) -> Split::Product {
         auto [Bitcode, Ptx, Version, Cause] =
             optimizePart(Read, IsHalved, Settings, Control);
         return {Bitcode, Ptx, Version.str(), Cause};
       },
       [&] {
         if (IsHalved) {
           for (GlobalObject *GO : HandedOut)
             disown(*GO);
           optimizeFunctions(M, Ctx.machine(), C.Passes, Control);
         } else {
           dropFunctions(M);
         }
         Mover.emplace(M);
       },
       [&](Split::Product Fields) {
         moveIn(*Mover, Fields[0]);
         if (Fields[1].empty())
           return;
         Finished.push_back(std::move(Fields[1]));
         Ctx.TheTarget.require(*PtxVersion::parse(Fields[2]), Fields[3]);
       }},
      Ctx);
  restoreGlobals(M, Whole, Order);
  unmarkEntangled(M);
}

std::string ParallelSteps::emit(PassContext Ctx) {
  TimeTraceScope Timer("Emit");
  Progress::begin("lowering");
  MachineSpec Spec = Ctx.machine();
  bool IsLarge = isWorthSplitting(M) || hasManyVariables(M);
  if (Finished.empty() && !(canMergeText(M) && (IsLarge || IsHalved)))
    return lowerToPtx(M, Spec, Control);

  verifyOutlines(M);
  std::vector<Part> Parts = partitionForBackend(M, IsHalved && !IsLarge);
  if (Parts.empty())
    Parts.emplace_back(); // For the header.
  if (IsHalved)
    keepHeaviest(Parts);
  std::vector<GlobalObject *> HandedOut = ownedBy(Parts);
  std::vector<std::string> Order = functionNames(M);
  Split Whole = split(std::move(Parts));
  std::vector<std::string> Texts;
  run(Whole,
      {"lowering", "lower " + PartSettings(C, Spec).spell(),
       [&](Split::Reader Read) -> Split::Product {
         return {lowerToPtx(*Read(), Spec, Control)};
       },
       [&] {
         if (!IsHalved)
           return;
         for (GlobalObject *GO : HandedOut)
           disown(*GO);
         Finished.push_back(lowerToPtx(M, Spec, Control));
       },
       [&](Split::Product Fields) { Texts.push_back(std::move(Fields[0])); }},
      Ctx);
  TimeTraceScope Merging("Merge");
  std::ranges::move(Finished, std::back_inserter(Texts));
  return mergePtx(Texts, Whole.Promoted, Order);
}

} // namespace ptxforge

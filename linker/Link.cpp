// The pipeline. Linker::run is its table of contents.

#include "linker/Link.h"
#include "linker/input/VerifyInputs.h"
#include "linker/output/Outputs.h"
#include "linker/parts/BackendErrors.h"
#include "linker/parts/Parallel.h"
#include "linker/resolve/Importer.h"
#include "linker/resolve/Runtime.h"
#include "linker/resolve/SymbolTable.h"
#include "linker/resolve/TargetClaims.h"
#include "linker/resolve/WhyLive.h"
#include "passes/Passes.h"
#include "passes/atomics/MemoryModel.h"
#include "passes/legalize/StaticCycles.h"
#include "passes/pipeline/Optimize.h"
#include "passes/pipeline/PassControl.h"
#include "passes/pipeline/Stages.h"
#include "passes/prepare/Signatures.h"
#include "passes/utils/IRUtils.h"
#include "passes/utils/Locator.h"
#include "support/Files.h"
#include "support/Progress.h"
#include "target/toolkit/PtxasErrors.h"
#include "llvm/Bitcode/BitcodeWriter.h"
#include "llvm/IR/Module.h"
#include "llvm/Support/BuryPointer.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {
namespace {

/// The link of one program. Each step returns whether to go on.
class Linker {
public:
  Linker(const Program &P, const Config &C, PassControl &Control,
         LinkCache &Cache, Diagnostics &Diag, raw_ostream &Out)
      : P(P), C(C), Control(Control), Diag(Diag), Out(Out),
        M("ptxforge", Context), TheRuntime(C, Diag), Claims(P, C, Diag),
        Steps(M, C, Control, Cache, BackendErrors) {
    Context.setDiscardValueNames(!C.emitsIR() && !C.SaveTemps);
    Context.enableDebugTypeODRUniquing();
    collectErrors(Context, BackendErrors);
    M.setTargetTriple(Triple(TargetTriple));
    M.setDataLayout(dataLayout());
  }

  std::optional<LinkedProgram> run();

private:
  bool importProgram();
  bool importRuntime(Importer &Mover);
  bool optimize();
  bool emit(LinkedProgram &Linked);

  bool runStages(std::initializer_list<Stage> Stages);
  bool save(StringRef Step);
  bool reportBackendErrors();
  PassContext context() { return {C.Passes, *TheTarget, Diag}; }

  const Program &P;
  const Config &C;
  PassControl &Control;
  Diagnostics &Diag;
  raw_ostream &Out;
  std::vector<std::string> BackendErrors;
  LLVMContext Context;
  Module M;
  InputFiles Files;
  Runtime TheRuntime;
  TargetClaims Claims;
  ParallelSteps Steps;
  std::optional<Target> TheTarget;
  StringSet<> Roots;
};

} // namespace

std::optional<LinkedProgram> Linker::run() {
  Progress::begin("reading");
  Files = mapInputs(P, C, Diag);
  if (!Diag.ok() || !importProgram())
    return std::nullopt;

  Progress::begin("checking");
  // From here on a root is whatever is not internal.
  internalize(M, Roots, C.Passes);
  dropDead(M);
  for (const std::string &Pattern : C.WhyLive)
    printWhyLive(M, Pattern, Out);
  // While debug info still has types.
  Signatures Types = P.Types;
  if (C.describesKernels())
    readSignatures(M, Types);
  forgetSignatures(M);

  if (!runStages(
          {Stage::Measure, Stage::Prepare, Stage::Connect, Stage::Legalize}) ||
      !save("legalized") || !optimize() ||
      !runStages({Stage::LowerAgain, Stage::Finalize, Stage::Validate}) ||
      !save("optimized"))
    return std::nullopt;

  LinkedProgram Linked{
      *TheTarget, TheRuntime.mathLibrary(), "", Files.Paths, {},
      {},         std::move(Types)};
  for (const Function &F : M)
    if (F.hasFnAttribute("ptxforge-safe"))
      Linked.SafeKernels.insert(F.getName());
  if (!TheRuntime.libdevicePath().empty())
    Linked.FilesRead.emplace_back(TheRuntime.libdevicePath());
  if (!emit(Linked))
    return std::nullopt;
  return Linked;
}

/// Dead statics of the named objects are never imported, but count, as in Rust.
static void diagnoseCycles(SymbolTable &Symbols, Diagnostics &Diag) {
  std::vector<GlobalValue *> Statics;
  for (const OpenFile *Object : Symbols.linked())
    for (GlobalValue &GV : Object->M->global_values())
      if (!isa<Function>(GV) && !GV.isDeclaration())
        Statics.push_back(&GV);
  sortStatics(
      Statics,
      [&](GlobalValue &GV) {
        return GV.hasLocalLinkage() ? &GV : Symbols.peek(GV.getName());
      },
      Diag);
}

bool Linker::importProgram() {
  SymbolTable Symbols(Files, TheRuntime, Context, Diag);
  Claims.addObjects(Symbols);
  diagnoseCycles(Symbols, Diag);
  if (!Diag.ok())
    return false;

  Importer Mover(M, Symbols, Claims, Diag);
  Roots = Mover.importRoots(P, C);
  Claims.addRlibs(Files, Symbols);
  // The GPU may be named only by what was taken from an archive.
  if (Diag.ok())
    TheTarget = Claims.resolve();
  if (Diag.ok())
    verifyImported(M, Diag);
  return Diag.ok() && importRuntime(Mover) && save("linked");
}

/// A runtime function may itself need lowering, and so another one.
bool Linker::importRuntime(Importer &Mover) {
  while (runStages({Stage::Lower}) && Mover.importMissing()) {
  }
  Mover.finish();
  Claims.apply(*TheTarget);
  return Diag.ok();
}

bool Linker::optimize() {
  if (C.Passes.optimizes()) {
    runStages({Stage::Shrink});
    optimizeGlobals(M, context().machine(), Control);
  }
  Steps.optimize(context());
  dropDead(M);
  return reportBackendErrors();
}

bool Linker::emit(LinkedProgram &Linked) {
  if (C.Report)
    Linked.Found = findForReport(M);
  if (C.emitsIR()) {
    forgetLocations(M);
    stampTarget(M, context().machine());
    raw_string_ostream OS(Linked.Code);
    if (C.Emit == OutputKind::IR)
      M.print(OS, nullptr);
    else
      WriteBitcodeToFile(M, OS);
    return true;
  }

  std::optional<MemoryModel> Promised;
  if (C.VerifyMemoryModel)
    Promised.emplace(M, C.Passes);
  if (!runStages({Stage::Select}))
    return false;
  Linked.Code = ptxBanner(Linked.Math) + Steps.emit(context());
  if (reportBackendErrors() && Promised)
    Promised->verify(Linked.Code, Diag);
  return Diag.ok();
}

bool Linker::runStages(std::initializer_list<Stage> Stages) {
  PassContext Ctx = context();
  return all_of(Stages, [&](Stage S) { return runStage(S, M, Ctx, Control); });
}

bool Linker::save(StringRef Step) {
  if (!C.SaveTemps)
    return true;
  OutputFile File{besideOutput(C.Output, "." + Step + ".ll"), ""};
  raw_string_ostream OS(File.Contents);
  M.print(OS, nullptr);
  return Diag.expect(writeFiles(File));
}

bool Linker::reportBackendErrors() {
  for (const std::string &Message : std::exchange(BackendErrors, {}))
    Diag.error(Message);
  return Diag.ok();
}

static std::optional<std::vector<LinkedProgram>>
linkPrograms(const Config &C, LinkCache &Cache, Diagnostics &Diag,
             raw_ostream &Out) {
  initializeLLVM();
  PassControl Control(C.Passes, Diag);
  std::vector<LinkedProgram> Programs;
  for (const Program &P : C.Programs) {
    auto TheLinker = std::make_unique<Linker>(P, C, Control, Cache, Diag, Out);
    std::optional<LinkedProgram> Linked = TheLinker->run();
    // After an error the IR may be too broken to take apart.
    if (C.DisableFree && (!Linked || &P == &C.Programs.back()))
      BuryPointer(std::move(TheLinker));
    if (!Linked)
      return std::nullopt;
    Programs.push_back(std::move(*Linked));
  }
  return Programs;
}

/// Links once more, with line info, so that \p E can name the user's line.
static Error placeInlinePtx(Error E, const Config &C, LinkCache &Cache) {
  if (!E.isA<UnplacedPtxError>() || !C.ProgramsWithLines)
    return E;
  Config Again = C;
  Again.Programs = C.ProgramsWithLines();
  Again.Passes.LineInfoOnly = Again.Passes.LinesForReport = true;
  Again.SaveTemps = false;
  Diagnostics Quiet("", nulls());
  auto Programs = linkPrograms(Again, Cache, Quiet, nulls());
  if (Programs)
    if (Error Placed = assemblePrograms(*Programs, Again, Cache, Quiet)) {
      consumeError(std::move(E));
      return Placed;
    }
  return E;
}

/// All that may take long, and so shows its progress.
static std::optional<std::vector<LinkedProgram>>
linkAndAssemble(const Config &C, LinkCache &Cache, Diagnostics &Diag,
                raw_ostream &Out) {
  Progress Line(Diag.program());
  auto Programs = linkPrograms(C, Cache, Diag, Out);
  if (Programs)
    Diag.expect(
        placeInlinePtx(assemblePrograms(*Programs, C, Cache, Diag), C, Cache));
  return Programs;
}

bool link(const Config &C, Diagnostics &Diag, raw_ostream &Out) {
  TimeTraceScope Timer("Link");
  // Bisection counts the runs of passes.
  LinkCache Cache(C.Passes.BisectLimit ? "" : C.CacheDir);
  if (auto Programs = linkAndAssemble(C, Cache, Diag, Out);
      Programs && Diag.ok())
    writeOutputs(*Programs, C, Cache, Diag, Out);
  if (Cache.isUnwritable())
    Diag.log("cannot write to the cache folder " + printable(Cache.folder()));
  Cache.prune(C.CachePolicy);
  return Diag.ok();
}

} // namespace ptxforge

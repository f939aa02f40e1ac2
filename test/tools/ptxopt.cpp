// Runs chosen passes on one module and prints the result, as opt does:
//
//   ptxopt PIPELINE input.ll [ptxld's options]
//   ptxopt verify-memory-model input.ll emitted.ptx
//   ptxopt verify-broken input.ll --verify-each

#include "driver/RunTool.h"
#include "linker/input/ReadModule.h"
#include "passes/Passes.h"
#include "passes/atomics/MemoryModel.h"
#include "passes/pipeline/PassControl.h"
#include "passes/prepare/Frontends.h"
#include "support/Files.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"

using namespace llvm;
using namespace ptxforge;

namespace {
template <typename Unit> struct Wrapped : PassInfoMixin<Wrapped<Unit>> {
  using Callable = std::function<void(Unit &, AnalysisManager<Unit> &)>;
  explicit Wrapped(Callable Run) : Run(std::move(Run)) {}
  PreservedAnalyses run(Unit &U, AnalysisManager<Unit> &AM) {
    Run(U, AM);
    return PreservedAnalyses::none();
  }
  Callable Run;
};
} // namespace

/// Teaches \p Builder the names of the passes in \p Table.
template <typename Unit>
static void addNames(PassBuilder &Builder,
                     StringMap<typename Wrapped<Unit>::Callable> Table) {
  Builder.registerPipelineParsingCallback(
      [Table = std::move(Table)](StringRef Name, PassManager<Unit> &Passes,
                                 ArrayRef<PassBuilder::PipelineElement>) {
        if (Table.contains(Name))
          Passes.addPass(Wrapped<Unit>(Table.at(Name)));
        return Table.contains(Name);
      });
}

/// The pipeline is in the syntax of opt's -passes, and may name LLVM's too.
static Error runPipeline(StringRef Pipeline, Module &M, PassContext &Ctx) {
  PassBuilder Builder(&machineFor(Ctx.machine()));
  addNames<Module>(Builder, {
#define MODULE_PASS(NAME, FUNCTION)                                            \
  {NAME, [&](Module &Unit, auto &) { FUNCTION(Unit, Ctx); }},
#define PART_PASS(NAME, FUNCTION)                                              \
  {NAME, [](Module &Unit, auto &) { FUNCTION(Unit); }},
#define FRONTEND_PASS PART_PASS
#include "passes/Passes.def"
                            });
  addNames<Function>(Builder, {
#define FUNCTION_PASS(NAME, FUNCTION) {NAME, FUNCTION},
#include "passes/Passes.def"
                              });

  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
  Builder.registerModuleAnalyses(Modules);
  Builder.registerCGSCCAnalyses(CallGraphs);
  Builder.registerFunctionAnalyses(Functions);
  Builder.registerLoopAnalyses(Loops);
  Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
  ModulePassManager Passes;
  if (Error E = Builder.parsePassPipeline(Passes, Pipeline))
    return E;
  Passes.run(M, Modules);
  return Error::success();
}

static Error runPasses(Invocation &Call) {
  const Program &P = Call.C.Programs.front();
  if (P.Inputs.size() < 2)
    return failure("expected a pipeline and an input");
  Expected<const Gpu &> G =
      parseGpu(P.TargetCpu.empty() ? "sm_80" : P.TargetCpu);
  if (!G)
    return G.takeError();
  auto Buffer = readFile(P.Inputs[1].Path);
  if (!Buffer)
    return Buffer.takeError();
  initializeLLVM();
  LLVMContext Context;
  auto M = readModule({P.Inputs[1].Path, (*Buffer)->getBuffer()}, Context);
  if (!M)
    return M.takeError();
  if (Error E = (*M)->materializeAll())
    return E;
  (*M)->setTargetTriple(Triple(TargetTriple));

  if (P.Inputs[0].Path == "verify-broken") {
    (*M)->begin()->front().getTerminator()->eraseFromParent();
    PassControl(Call.C.Passes, Call.Diag).verifyAfter("broken", **M);
    return Error::success();
  }
  if (P.Inputs[0].Path == "verify-memory-model") {
    auto Ptx = readFile(P.Inputs.back().Path);
    if (Ptx)
      MemoryModel(**M, Call.C.Passes).verify((*Ptx)->getBuffer(), Call.Diag);
    return Ptx.takeError();
  }
  ptxforge::Target T(*G, Call.C.MaxPtx, Call.Diag);
  PassContext Ctx{Call.C.Passes, T, Call.Diag};
  if (Error E = runPipeline(P.Inputs[0].Path, **M, Ctx))
    return E;
  if (verifyModule(**M, &errs()))
    return failure("the passes left invalid IR");
  (*M)->print(Call.Out, nullptr);
  return Error::success();
}

int main(int Argc, char **Argv) {
  runTool({"ptxopt", "runs passes alone, for tests", false}, Argc, Argv,
          [](Invocation &Call) { Call.Diag.expect(runPasses(Call)); });
}

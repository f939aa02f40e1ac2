// Runs chosen passes on one module and prints the result, as opt does:
//
//   ptxopt PIPELINE input.ll [ptxld's options]
//   ptxopt verify-memory-model input.ll emitted.ptx

#include "driver/Main.h"
#include "linker/ReadModule.h"
#include "passes/MemoryModel.h"
#include "passes/Pipelines.h"
#include "target/Files.h"
#include "llvm/IR/Module.h"
#include "llvm/IR/Verifier.h"

using namespace llvm;
using namespace ptxforge;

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

  if (P.Inputs[0].Path == "verify-memory-model") {
    auto Ptx = readFile(P.Inputs.back().Path);
    if (Ptx)
      MemoryModel(**M, Call.C.Passes).verify((*Ptx)->getBuffer(), Call.Diag);
    return Ptx.takeError();
  }
  Target T(*G, Call.C.MaxPtx, Call.Diag);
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
          [](Invocation &Call) { Call.Diag.check(runPasses(Call)); });
}

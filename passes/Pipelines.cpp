#include "passes/Pipelines.h"
#include "llvm/IR/Module.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Target/TargetMachine.h"
#include "llvm/Transforms/IPO/AlwaysInliner.h"

using namespace llvm;

namespace ptxforge {
namespace {

struct Managers {
  explicit Managers(const MachineSpec &Spec)
      : Machine(createMachine(Spec)), Builder(Machine.get()) {
    Builder.registerModuleAnalyses(Modules);
    Builder.registerCGSCCAnalyses(CallGraphs);
    Builder.registerFunctionAnalyses(Functions);
    Builder.registerLoopAnalyses(Loops);
    Builder.crossRegisterProxies(Loops, Functions, CallGraphs, Modules);
  }

  std::unique_ptr<TargetMachine> Machine;
  PassBuilder Builder;
  LoopAnalysisManager Loops;
  FunctionAnalysisManager Functions;
  CGSCCAnalysisManager CallGraphs;
  ModuleAnalysisManager Modules;
};

struct OwnModulePass : PassInfoMixin<OwnModulePass> {
  OwnModulePass(void (*Run)(Module &, PassContext &), PassContext &Ctx)
      : Run(Run), Ctx(&Ctx) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    Run(M, *Ctx);
    return PreservedAnalyses::none();
  }

  void (*Run)(Module &, PassContext &);
  PassContext *Ctx;
};

} // namespace

Error runPipeline(StringRef Pipeline, Module &M, PassContext &Ctx) {
  Managers LLVM(Ctx.machine());
  LLVM.Builder.registerPipelineParsingCallback(
      [&](StringRef Name, ModulePassManager &Passes,
          ArrayRef<PassBuilder::PipelineElement>) {
#define MODULE_PASS(NAME, FUNCTION)                                            \
  if (Name == (NAME)) {                                                        \
    Passes.addPass(OwnModulePass(FUNCTION, Ctx));                              \
    return true;                                                               \
  }
#include "passes/Passes.def"
        return false;
      });
  ModulePassManager Passes;
  if (Error E = LLVM.Builder.parsePassPipeline(Passes, Pipeline))
    return E;
  Passes.run(M, LLVM.Modules);
  return Error::success();
}

void optimize(Module &M, const MachineSpec &Spec, const PassOptions &Options) {
  if (!Options.optimizes())
    return;
  Managers LLVM(Spec);
  LLVM.Builder.buildPerModuleDefaultPipeline(OptimizationLevel::O3)
      .run(M, LLVM.Modules);
}

} // namespace ptxforge

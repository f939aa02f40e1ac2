#include "driver/clang/ClangFrontend.h"
#include "driver/clang/ClangOptions.h"
#include "driver/clang/PrecompiledHeader.h"
#include "driver/clang/ResultAlignments.h"
#include "passes/prepare/Frontends.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Process.h"
#include "target/backend/Compat.h"
#include "target/toolkit/Toolkit.h"
#include "clang/Basic/Stack.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/Utils.h"
#include "llvm/Passes/PassBuilder.h"
#include "llvm/Plugins/PassPlugin.h"
#include "llvm/Support/CommandLine.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

/// Distributions build Clang to call Polly, a loop optimizer that is off unless
/// asked for. This stands in for its libraries.
// NOLINTNEXTLINE(misc-use-internal-linkage)
PassPluginLibraryInfo getPollyPluginInfo() {
  return {LLVM_PLUGIN_API_VERSION, "Polly", "", [](PassBuilder &) {}};
}

namespace ptxforge {
namespace {

struct OwnPass : PassInfoMixin<OwnPass> {
  explicit OwnPass(std::function<void(Module &)> Run) : Run(std::move(Run)) {}

  PreservedAnalyses run(Module &M, ModuleAnalysisManager &) const {
    Run(M);
    return PreservedAnalyses::none();
  }
  static bool isRequired() { return true; }

  std::function<void(Module &)> Run;
};

struct AllHeaders : WithDependencyFilter<clang::DependencyCollector> {
  bool needSystemDependencies() override { return true; }
  bool wants(StringRef Path, bool IsModuleFile) const override {
    return !IsModuleFile && !Path.starts_with('<');
  }
};

/// Sets one of LLVM's process-wide switches for a while.
class ScopedSwitch {
public:
  ScopedSwitch(StringRef Name, bool Value)
      : Switch(static_cast<cl::opt<bool> *>(
            cl::getRegisteredOptions().lookup(Name))) {
    if (Switch)
      Before = std::exchange(Switch->getValue(), Value);
  }
  ScopedSwitch(const ScopedSwitch &) = delete;
  ~ScopedSwitch() {
    if (Switch)
      Switch->getValue() = Before;
  }

private:
  cl::opt<bool> *Switch;
  bool Before = false;
};

} // namespace

static void addOwnPasses(PassBuilder &Builder,
                         const StructAlignments &Results) {
  Builder.registerPipelineStartEPCallback(
      [&](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(OwnPass(prepareCuda));
        Passes.addPass(OwnPass([&](Module &M) { alignResults(M, Results); }));
      });
  // By then the code that the GPU never runs is gone.
  Builder.registerOptimizerLastEPCallback(
      [](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(OwnPass(noteInlinePtx));
      });
}

/// The arguments that bring in the prelude, precompiled if that pays.
static std::vector<std::string> includePrelude(const ClangArgs &Args,
                                               const Job &J) {
  if (Args.HasToolkit && !J.DryRun) {
    Expected<std::string> Header = precompilePrelude(Args, J);
    if (Header)
      return {"-include-pch", *Header};
    // If the headers are at fault, the compilation will say so.
    J.Diag.log("not precompiling CUDA's headers: " +
               toString(Header.takeError()));
  }
  return {"-include", Args.Prelude};
}

Expected<Compiled> compileWithClang(const std::string &Path, const Job &J) {
  TimeTraceScope Timer("Clang", Path);
  Activity Doing("compiling ", Path);
  clang::noteBottomOfStack();
  initializeLLVM();
  Expected<ClangArgs> Args = clangArgsFor(J);
  if (!Args)
    return Args.takeError();
  // The user's folders come before the toolkit's.
  Command Line{{"clang"}};
  append_range(Line.Args, includePrelude(*Args, J));
  append_range(Line.Args,
               concat<std::string>(Args->Rest, Args->Settings, Args->Macros));
  append_values(Line.Args, "-x" + Args->Language,
                Path.starts_with('-') ? "./" + Path : Path);
  if (!J.announce("(in process) " + Line.str()))
    return Compiled{{{Path}}, {}};

  std::string Failed = "Clang could not compile " + printable(Path);
  std::unique_ptr<clang::CompilerInstance> Clang =
      createClang(ArrayRef(Line.Args).drop_front(), J.Diag.stream());
  if (!Clang)
    return failure(Failed);
  SmallString<0> Bitcode;
  Clang->setOutputStream(std::make_unique<raw_svector_ostream>(Bitcode));
  auto Headers = std::make_shared<AllHeaders>();
  if (J.ForClang.ListHeaders)
    Clang->addDependencyCollector(Headers);
  StructAlignments Results;
  Clang->getCodeGenOpts().PassBuilderCallbacks.emplace_back(
      [&](PassBuilder &Builder) { addOwnPasses(Builder, Results); });
  // Freeing takes time, and matters only if more is to be compiled.
  Clang->getFrontendOpts().DisableFree =
      J.C.Programs.front().Inputs.size() == 1;

  // The linker answers __nvvm_reflect.
  ScopedSwitch Reflect("nvvm-reflect-enable", false);
  ScopedSwitch Copies("enable-memcpyopt-without-libcalls", true);
  if (Clang->ExecuteAction(*emitBitcodeAndFindResults(Results)))
    return Compiled{{{.Path = Path, .Contents = std::string(Bitcode)}},
                    Headers->getDependencies()};
  if (Args->Language == "cuda" && !Args->HasToolkit)
    Failed += note("CUDA's headers were not found, so only its keywords and a "
                   "few functions are known") +
              Toolkit(J.C.CudaPath).advice();
  return failure(Failed);
}

} // namespace ptxforge

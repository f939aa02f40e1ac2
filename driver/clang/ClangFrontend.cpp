#include "driver/clang/ClangFrontend.h"
#include "driver/clang/AskPtxas.h"
#include "driver/clang/CastAlignments.h"
#include "driver/clang/ClangOptions.h"
#include "driver/clang/HostCode.h"
#include "driver/clang/KernelTypes.h"
#include "driver/clang/NvccPreprocessor.h"
#include "driver/clang/PrecompiledHeader.h"
#include "driver/clang/ResultAlignments.h"
#include "driver/clang/TensorMaps.h"
#include "passes/Passes.h"
#include "passes/prepare/Frontends.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Process.h"
#include "target/Target.h"
#include "target/backend/Compat.h"
#include "target/toolkit/Toolkit.h"
#include "clang/Basic/Stack.h"
#include "clang/CodeGen/CodeGenAction.h"
#include "clang/Frontend/CompilerInstance.h"
#include "clang/Frontend/MultiplexConsumer.h"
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

struct LimitUnrolling : PassInfoMixin<LimitUnrolling> {
  static PreservedAnalyses run(Loop &L, LoopAnalysisManager &,
                               LoopStandardAnalysisResults &Results,
                               LPMUpdater &) {
    limitUnrolling(L, Results.SE);
    return PreservedAnalyses::all();
  }
};

struct DropHarmfulFlags : PassInfoMixin<DropHarmfulFlags> {
  static PreservedAnalyses run(Function &F, FunctionAnalysisManager &FAM) {
    dropInferredFlags(F, FAM);
    return unflagCountdowns(F, FAM) ? PreservedAnalyses::none()
                                    : PreservedAnalyses::all();
  }
};

struct AllHeaders : WithDependencyFilter<clang::DependencyCollector> {
  bool needSystemDependencies() override { return true; }
  bool wants(StringRef Path, bool IsModuleFile) const override {
    return !IsModuleFile && !Path.starts_with('<');
  }
};

/// Sets one of LLVM's process-wide options for a while.
class ScopedOption {
public:
  ScopedOption(StringRef Name, const Twine &Value)
      : Option(cl::getRegisteredOptions().lookup(Name)) {
    assert(Option && !Option->getNumOccurrences());
    Option->addOccurrence(0, Name, Value.str());
  }
  ScopedOption(const ScopedOption &) = delete;
  ~ScopedOption() { Option->reset(); }

private:
  cl::Option *Option;
};

/// One run of Clang over a source.
class Compilation : clang::EmitBCAction {
public:
  Compilation(const ClangArgs &Args, const Job &J) : Args(Args), J(J) {}

  std::optional<Compiled> run(ArrayRef<std::string> Words,
                              const std::string &Path, bool SkipHostCode);

  std::string Messages;
  bool HasKernelTemplates = false;

private:
  bool BeginSourceFileAction(clang::CompilerInstance &Clang) override;
  std::unique_ptr<clang::ASTConsumer>
  CreateASTConsumer(clang::CompilerInstance &Clang, StringRef File) override;
  void addOwnPasses(PassBuilder &Builder);

  const ClangArgs &Args;
  const Job &J;
  StructAlignments Results;
};

} // namespace

static void raiseVersionForInlinePtx(Module &M, const Job &J) {
  std::optional<PtxVersion> Needed = askPtxasForVersion(M, J);
  if (!Needed)
    return noteInlinePtx(M);
  for (Function &F : M)
    if (!F.isDeclaration())
      requirePtx(F, *Needed);
}

bool Compilation::BeginSourceFileAction(clang::CompilerInstance &Clang) {
  if (Args.isCuda())
    imitateNvcc(Clang.getPreprocessor());
  return EmitBCAction::BeginSourceFileAction(Clang);
}

std::unique_ptr<clang::ASTConsumer>
Compilation::CreateASTConsumer(clang::CompilerInstance &Clang, StringRef File) {
  auto Backend = EmitBCAction::CreateASTConsumer(Clang, File);
  if (!Backend)
    return nullptr;
  std::vector<std::unique_ptr<clang::ASTConsumer>> All;
  All.push_back(findResultAlignments(*getCodeGenerator(), Results));
  All.push_back(watchHostCode(Args.ToolkitHeaders, HasKernelTemplates));
  if (J.TheTarget.gpu().hasClusters())
    All.push_back(keepTensorMapsInPlace());
  if (Args.isCuda())
    All.push_back(trustCastAlignments());
  All.push_back(std::move(Backend));
  return std::make_unique<clang::MultiplexConsumer>(std::move(All));
}

void Compilation::addOwnPasses(PassBuilder &Builder) {
  Builder.registerPipelineStartEPCallback(
      [this](ModulePassManager &Passes, OptimizationLevel) {
        Passes.addPass(OwnPass([this](Module &M) {
          nameTarget(M, J.TheTarget.gpu(), J.TheTarget.ptx());
          applyAnnotations(M, J.TheTarget.gpu());
          lowerIndexVariables(M, /*IsLastChance=*/false);
          prepareCuda(M);
          if (Args.isCuda())
            convertAsHardware(M);
          alignResults(M, Results);
          alignForAccesses(M);
          noteKernelTypes(M, *getCodeGenerator());
        }));
      });
  Builder.registerPeepholeEPCallback(
      [](FunctionPassManager &Passes, OptimizationLevel) {
        Passes.addPass(DropHarmfulFlags());
      });
  Builder.registerLateLoopOptimizationsEPCallback(
      [](LoopPassManager &Passes, OptimizationLevel) {
        Passes.addPass(LimitUnrolling());
      });
  // By then references are inlined, and the code that never runs is gone.
  Builder.registerOptimizerLastEPCallback(
      [this](ModulePassManager &Passes, OptimizationLevel, ThinOrFullLTOPhase) {
        Passes.addPass(OwnPass([this](Module &M) {
          lowerIndexVariables(M, /*IsLastChance=*/true);
          raiseVersionForInlinePtx(M, J);
        }));
      });
}

std::optional<Compiled> Compilation::run(ArrayRef<std::string> Words,
                                         const std::string &Path,
                                         bool SkipHostCode) {
  raw_string_ostream Stream(Messages);
  Stream.enable_colors(J.Diag.stream().colors_enabled());
  std::unique_ptr<clang::CompilerInstance> Clang = createClang(Words, Stream);
  if (!Clang)
    return std::nullopt;
  SmallString<0> Bitcode;
  Clang->setOutputStream(std::make_unique<raw_svector_ostream>(Bitcode));
  auto Headers = std::make_shared<AllHeaders>();
  Clang->addDependencyCollector(Headers);
  Clang->getCodeGenOpts().PassBuilderCallbacks.emplace_back(
      [this](PassBuilder &Builder) { addOwnPasses(Builder); });
  // noteKernelTypes reads it.
  Clang->getCodeGenOpts().ClearASTBeforeBackend = false;
  Clang->getFrontendOpts().SkipFunctionBodies = SkipHostCode;
  // Freeing takes time, and matters only if more is to be compiled.
  Clang->getFrontendOpts().DisableFree =
      J.C.Programs.front().Inputs.size() == 1;

  // The linker answers __nvvm_reflect.
  ScopedOption Reflect("nvvm-reflect-enable", "false");
  ScopedOption Copies("enable-memcpyopt-without-libcalls", "true");
  // CUDA C++ is written for nvcc, which inlines nearly all. A call that stays
  // keeps closures and arrays on the stack, and forgets their address spaces.
  // LLVM charges 5 for an instruction, and multiplies the threshold by 11.
  std::optional<ScopedOption> Inlining;
  if (Args.isCuda() &&
      !is_contained({OptLevel::Os, OptLevel::Oz}, J.C.Passes.Level))
    Inlining.emplace("inline-threshold", Twine(CachedInstructions * 5 / 11));
  if (!Clang->ExecuteAction(*this))
    return std::nullopt;
  return Compiled{{{.Path = Path, .Contents = std::string(Bitcode)}},
                  Headers->getDependencies()};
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

  ArrayRef<std::string> Words = ArrayRef(Line.Args).drop_front();
  Compilation Whole(*Args, J);
  std::optional<Compiled> Result =
      Whole.run(Words, Path, /*SkipHostCode=*/false);
  if (!Result && Args->HasToolkit && !Whole.HasKernelTemplates) {
    Compilation Device(*Args, J);
    Result = Device.run(Words, Path, /*SkipHostCode=*/true);
    if (Result && !Device.HasKernelTemplates) {
      J.Diag.stream() << (J.Diag.Verbose ? Whole : Device).Messages;
      J.Diag.warn("ignoring the host functions of " + printable(Path) +
                  ", in which Clang finds errors" + help("-v shows them"));
      return std::move(*Result);
    }
    Result.reset();
  }
  J.Diag.stream() << Whole.Messages;
  if (Result)
    return std::move(*Result);

  std::string Failed = "Clang could not compile " + printable(Path);
  if (Args->isCuda() && !Args->HasToolkit)
    Failed += note("CUDA's headers were not found, so only its keywords and a "
                   "few functions are known") +
              Toolkit(J.C.CudaPath).advice();
  return failure(Failed);
}

} // namespace ptxforge

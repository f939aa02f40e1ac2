// The compiler driver. For each GPU it turns the sources into bitcode in
// memory, and then hands everything to the linker.

#include "driver/ChooseGpus.h"
#include "driver/ReadConfig.h"
#include "driver/ReadFrontendOptions.h"
#include "driver/RunTool.h"
#include "driver/clang/ClangFrontend.h"
#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustModules.h"
#include "linker/Link.h"
#include "linker/input/InputFiles.h"
#include "linker/output/DependencyFile.h"
#include "support/Files.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/ADT/StringSwitch.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace ptxforge;

namespace {

enum class Language : uint8_t { None, Clang, Rust, Cargo };

/// Compiles sources for one GPU.
class Compiler {
public:
  Compiler(const Invocation &Call, const Gpu &G);

  std::optional<Compiled> compile(const Input &Source);
  /// Null after an error.
  const RustToolchain *rust();
  bool usedRust() const { return AskedForRust; }

private:
  ClangOptions ForClang;
  RustOptions ForRust;
  Cache TheCache;
  /// The linker resolves the target again, and says then what -v shows.
  Diagnostics Quiet;
  Target TheTarget;
  Job J;
  bool AskedForRust = false;
  std::optional<RustToolchain> Rust;
  StringMap<unsigned> RustFileNames;
};

} // namespace

static Language languageOf(const Input &In) {
  if (In.IsLibrary)
    return Language::None;
  return StringSwitch<Language>(sys::path::extension(In.Path))
      .Cases({".cu", ".c", ".cpp", ".cc", ".cxx"}, Language::Clang)
      .Case(".rs", Language::Rust)
      .Case(".toml", Language::Cargo)
      .Default(Language::None);
}

static bool isSource(const Input &In) {
  return languageOf(In) != Language::None;
}

static DebugLevel debugLevel(const Invocation &Call) {
  if (Call.Args.hasArg(OPT_g) && !Call.C.Passes.optimizes())
    return DebugLevel::Full;
  return Call.Args.hasArg(OPT_g, OPT_lineinfo, OPT_report) ? DebugLevel::Lines
                                                           : DebugLevel::None;
}

Compiler::Compiler(const Invocation &Call, const Gpu &G)
    : ForClang(readClangOptions(Call.Args)),
      ForRust(readRustOptions(Call.Args)),
      TheCache(Call.Args.getLastArgValue(OPT_cache_dir)),
      Quiet("ptxcc", nulls()), TheTarget(G, std::nullopt, Quiet),
      J{ForClang,
        ForRust,
        Call.C,
        TheTarget,
        TheCache,
        debugLevel(Call),
        Call.Args.hasArg(OPT_dry_run),
        Call.Diag} {
  TheTarget.addFeatures(Call.C.TargetFeatures, "--target-feature");
}

const RustToolchain *Compiler::rust() {
  if (!std::exchange(AskedForRust, true)) {
    Expected<RustToolchain> Prepared = RustToolchain::prepare(J);
    if (J.Diag.expect(Prepared.takeError()))
      Rust.emplace(std::move(*Prepared));
  }
  return Rust ? &*Rust : nullptr;
}

std::optional<Compiled> Compiler::compile(const Input &Source) {
  auto Reported = [&](Expected<Compiled> Result) -> std::optional<Compiled> {
    if (!J.Diag.expect(Result.takeError()))
      return std::nullopt;
    return std::move(*Result);
  };
  const std::string &Path = Source.Path;
  // Before core is built for its sake.
  if (!J.Diag.expect(readFile(Path).takeError()))
    return std::nullopt;
  J.ClangLanguage =
      Path.ends_with(".cu") ? "cuda" : (Path.ends_with(".c") ? "c" : "c++");
  if (languageOf(Source) == Language::Clang)
    return Reported(compileWithClang(Path, J));
  if (!rust())
    return std::nullopt;
  if (languageOf(Source) == Language::Cargo)
    return Reported(compileCargoPackage(Path, *Rust, J));
  unsigned Twin = RustFileNames[sys::path::filename(Path)]++;
  return Reported(compileRustFile(Path, Twin, *Rust, J));
}

/// The output's name when -o gives none: the input's, in the current folder.
static std::string defaultOutput(const Input &In, StringRef Suffix) {
  SmallString<128> Path(absolutePath(In.Path));
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  StringRef Stem = languageOf(In) == Language::Cargo
                       ? sys::path::filename(sys::path::parent_path(Path))
                       : sys::path::stem(Path);
  return (Stem + Suffix).str();
}

static void refuseToOverwriteInput(const Invocation &Call) {
  for (const Input &In : Call.C.Programs.front().Inputs)
    if (sys::fs::is_regular_file(In.Path) &&
        sys::fs::equivalent(In.Path, Call.C.Output))
      Call.Diag.error("the output " + printable(Call.C.Output) +
                      " is also an input" + help("name another with -o"));
}

/// The GPU of the first input that is Rust compiled with -c, if any is.
static const Gpu *findRustObject(const Config &C) {
  for (const Input &In : C.Programs.front().Inputs) {
    std::optional<std::string> Path = expectedToOptional(findInput(In, C));
    // A pipe can be read only once.
    if (isSource(In) || !Path || !sys::fs::is_regular_file(*Path))
      continue;
    if (auto File = expectedToOptional(readFile(*Path)))
      if (const Gpu *G = findRustStamp((*File)->getBuffer()))
        return G;
  }
  return nullptr;
}

static void print(Invocation &Call, const Gpu &G) {
  StringRef What = Call.Args.getLastArgValue(OPT_print);
  if (What == "sysroot") {
    Compiler ForGpu(Call, G);
    if (const RustToolchain *Rust = ForGpu.rust())
      Call.Out << Rust->sysroot() << "\n";
  } else if (What == "crate-path") {
    if (std::string Path;
        Call.Diag.expect(findResource("rust/ptxforge").moveInto(Path)))
      Call.Out << Path << "\n";
  } else {
    Call.Diag.error(
        "bad value for --print: expected target-cpus, passes, sysroot or "
        "crate-path");
  }
}

/// -c: one bitcode file for each source.
static void compileOnly(Invocation &Call, const Gpu &G) {
  Config &C = Call.C;
  Diagnostics &Diag = Call.Diag;
  ArrayRef<Input> Sources = C.Programs.front().Inputs;
  for (const Input &In : Sources)
    if (!isSource(In))
      Diag.error("-c compiles sources, and " + printable(In.Path) +
                 " is not one");
  if (Sources.size() > 1 && Call.Args.hasArg(OPT_o, OPT_MF))
    Diag.error("-c writes a file for each source, so -o and -MF go with only "
               "one source");
  // PTX is also what an output of no known suffix stands for.
  if (C.Emit != OutputKind::Bitcode &&
      (C.Emit != OutputKind::Ptx || Call.Args.hasArg(OPT_emit) ||
       C.Output.ends_with(".ptx")))
    Diag.error("-c writes bitcode, not " + suffixOf(C.Emit) +
               help("drop -c to link, or name the output *.bc"));
  if (!Diag.ok())
    return;

  Compiler ForGpu(Call, G);
  std::vector<OutputFile> Files;
  for (const Input &Source : Sources) {
    Call.setOutput(
        Call.Args.getLastArgValue(OPT_o, defaultOutput(Source, ".bc")));
    refuseToOverwriteInput(Call);
    if (is_contained(map_range(Files, std::mem_fn(&OutputFile::Path)),
                     C.Output))
      Diag.error("two sources would both be written to " + printable(C.Output) +
                 help("compile each on its own, with -o"));
    std::optional<Compiled> Result = ForGpu.compile(Source);
    if (!Result || Call.Args.hasArg(OPT_dry_run))
      continue;
    OutputFile &Object = Files.emplace_back(OutputFile{C.Output, ""});
    if (languageOf(Source) == Language::Clang)
      Object.Contents = *Result->Modules.front().Contents;
    else
      Diag.expect(makeRustObject(Result->Modules, G).moveInto(Object.Contents));
    if (!C.DependencyPath.empty())
      Diag.expect(
          dependencyFile(Result->FilesRead, C)
              .moveInto(Files.emplace_back(OutputFile{C.DependencyPath, ""})
                            .Contents));
  }
  if (Diag.ok())
    Diag.expect(writeFiles(Files));
}

/// What to link for \p G: the inputs in their order, with sources compiled.
static Program compileProgram(Invocation &Call, const Gpu &G, bool NeedsRust) {
  const Program &Given = Call.C.Programs.front();
  Program P{G.Name.str(), {}, Given.Exports};
  Compiler ForGpu(Call, G);
  for (const Input &In : Given.Inputs) {
    if (!isSource(In)) {
      P.Inputs.push_back(In);
    } else if (std::optional<Compiled> Result = ForGpu.compile(In)) {
      std::ranges::move(Result->Modules, std::back_inserter(P.Inputs));
      append_range(Call.C.Dependencies, Result->FilesRead);
    }
  }
  if (NeedsRust || ForGpu.usedRust())
    if (const RustToolchain *Rust = ForGpu.rust())
      append_range(P.Inputs, Rust->libraries());
  return P;
}

static void compileAndLink(Invocation &Call, std::vector<const Gpu *> Gpus) {
  Config &C = Call.C;
  const std::vector<Input> Inputs = C.Programs.front().Inputs;
  Call.setOutput(Call.Args.getLastArgValue(
      OPT_o, defaultOutput(Inputs.front(), suffixOf(C.Emit))));
  refuseToOverwriteInput(Call);
  C.Passes.LineInfoOnly = debugLevel(Call) == DebugLevel::Lines;

  // With nothing to compile, the linker takes the GPU from the modules.
  const Gpu *OfRustObject = findRustObject(C);
  if (Gpus.empty() && (OfRustObject || any_of(Inputs, isSource)))
    Gpus = {OfRustObject ? OfRustObject : &defaultGpu()};
  std::vector<Program> Programs;
  for (const Gpu *G : Gpus)
    if (Call.Diag.ok())
      Programs.push_back(compileProgram(Call, *G, OfRustObject));
  if (!Call.Diag.ok())
    return;
  if (!Programs.empty())
    C.Programs = std::move(Programs);

  if (!Call.Args.hasArg(OPT_dry_run)) {
    link(C, Call.Diag, Call.Out);
    return;
  }
  for (const Program &P : C.Programs) {
    Command Step{{"ptxld", std::string("-O") + levelLetter(C.Passes.Level)}};
    if (!P.TargetCpu.empty())
      Step.Args.push_back("--target-cpu=" + P.TargetCpu);
    for (const Input &In : P.Inputs)
      Step.Args.push_back((In.IsLibrary ? "-l" : "") + In.Path);
    append_values(Step.Args, "-o", C.Output);
    Call.Diag.forward("(in process) " + Step.str() + "\n");
  }
}

static void runCompiler(Invocation &Call) {
  const Program &Given = Call.C.Programs.front();
  Diagnostics &Diag = Call.Diag;
  std::vector<const Gpu *> Gpus;
  if (!Given.TargetCpu.empty() &&
      !Diag.expect(chooseGpus(Given.TargetCpu).moveInto(Gpus)))
    return;
  bool Links = !Call.Args.hasArg(OPT_c, OPT_print);
  if (Gpus.size() > 1 && (!Links || (Call.C.Emit != OutputKind::Fatbin &&
                                     Call.C.Emit != OutputKind::Manifest)))
    return Diag.error("only a fatbin holds code for several GPUs" +
                      help("name one GPU, or link to a .fatbin"));
  const Gpu &First = Gpus.empty() ? defaultGpu() : *Gpus.front();

  if (Call.Args.hasArg(OPT_print))
    print(Call, First);
  else if (Given.Inputs.empty())
    Diag.error("no input files");
  else if (Links)
    compileAndLink(Call, Gpus);
  else
    compileOnly(Call, First);
}

int main(int Argc, char **Argv) {
  runTool({"ptxcc", "compiles Rust and CUDA C++ for NVIDIA GPUs", true}, Argc,
          Argv, runCompiler);
}

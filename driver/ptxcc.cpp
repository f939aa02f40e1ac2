// The compiler driver. For each GPU it turns the sources into bitcode in
// memory, and then hands everything to the linker.

#include "driver/CargoCommand.h"
#include "driver/ChooseGpus.h"
#include "driver/Languages.h"
#include "driver/ReadConfig.h"
#include "driver/ReadFrontendOptions.h"
#include "driver/RunTool.h"
#include "driver/clang/ClangFrontend.h"
#include "driver/rust/CargoPtx.h"
#include "driver/rust/NewPackage.h"
#include "driver/rust/RustFrontend.h"
#include "driver/rust/RustModules.h"
#include "driver/rust/StdLibrary.h"
#include "linker/Link.h"
#include "linker/input/InputFiles.h"
#include "linker/output/DependencyFile.h"
#include "support/Files.h"
#include "support/PruneCache.h"
#include "target/Target.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/SaveAndRestore.h"

using namespace llvm;
using namespace ptxforge;

namespace {

struct Source {
  Input In;
  Language Kind;

  bool isCompiled() const { return Kind != Language::None; }
};

/// Compiles sources for one GPU.
class Compiler {
public:
  Compiler(const Invocation &Call, const Gpu &G);

  std::optional<Compiled> compile(const Source &S);
  /// Adds those of a source that has been compiled, if its modules lack them.
  void findSignatures(const Source &S, Signatures &Found);
  /// Null after an error.
  const RustToolchain *rust();
  bool usedRust() const { return AskedForRust; }
  const Job &job() const { return J; }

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
  CrateIdentity LastCrate;
};

} // namespace

static DebugLevel debugLevel(const Invocation &Call) {
  if (Call.Args.hasArg(OPT_g) && !Call.C.Passes.optimizes())
    return DebugLevel::Full;
  return Call.Args.hasArg(OPT_g, OPT_lineinfo, OPT_report) ||
                 Call.C.Passes.LineInfoOnly
             ? DebugLevel::Lines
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
        Call.Diag},
      LastCrate{0, Call.Args.hasArg(OPT_c)} {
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

std::optional<Compiled> Compiler::compile(const Source &S) {
  auto Reported = [&](Expected<Compiled> Result) -> std::optional<Compiled> {
    if (!J.Diag.expect(Result.takeError()))
      return std::nullopt;
    return std::move(*Result);
  };
  const std::string &Path = S.In.Path;
  J.ClangLanguage = clangName(S.Kind);
  if (!J.ClangLanguage.empty())
    return Reported(compileWithClang(Path, J));
  if (!rust())
    return std::nullopt;
  if (S.Kind == Language::Cargo)
    return Reported(compileCargoPackage(Path, *Rust, J));
  ++LastCrate.Place;
  return Reported(compileRustFile(Path, LastCrate, *Rust, J));
}

// Only full debug info has Rust's types, and it changes the code that rustc
// makes. So the source is compiled once more, for its types alone.
void Compiler::findSignatures(const Source &S, Signatures &Found) {
  if (!clangName(S.Kind).empty() || J.Debug == DebugLevel::Full)
    return;
  SaveAndRestore Repeating(J.IsForTypes, true);
  Expected<Compiled> Result =
      S.Kind == Language::Cargo
          ? compileCargoPackage(S.In.Path, *Rust, J)
          : compileRustFile(S.In.Path, LastCrate, *Rust, J);
  if (J.Diag.expect(Result.takeError()) && !J.DryRun)
    for (const Input &Module : Result->Modules)
      J.Diag.expect(readRustSignatures(Module, Found));
}

/// The output's name when -o gives none: the input's, in the current folder.
static std::string defaultOutput(const Source &S, StringRef Suffix) {
  SmallString<128> Path(absolutePath(S.In.Path));
  sys::path::remove_dots(Path, /*remove_dot_dot=*/true);
  StringRef Stem = S.Kind == Language::Cargo
                       ? sys::path::filename(sys::path::parent_path(Path))
                       : sys::path::stem(Path);
  return (Stem + Suffix).str();
}

/// All that the output of \p Call depends on by way of \p Result.
static std::vector<std::string> dependenciesOf(const Compiled &Result,
                                               const Invocation &Call) {
  std::vector<std::string> Paths = Result.FilesRead, Outputs = Call.outputs();
  for (const std::string &Path : Result.FilesWatched)
    if (none_of(Outputs, [&](StringRef Output) {
          // Writing a file also touches its folder.
          return sys::fs::equivalent(Output, Path) ||
                 sys::fs::equivalent(
                     sys::path::parent_path(absolutePath(Output)), Path);
        }))
      Paths.push_back(Path);
  return Paths;
}

/// What the inputs that are Rust compiled with -c need. The first names the
/// GPU.
static RustStamp findRustObjects(ArrayRef<Source> Sources, const Config &C) {
  RustStamp All;
  for (const Source &S : Sources) {
    std::optional<std::string> Path = expectedToOptional(findInput(S.In, C));
    // A pipe can be read only once.
    if (S.isCompiled() || !Path || !sys::fs::is_regular_file(*Path))
      continue;
    if (auto File = expectedToOptional(readFile(*Path))) {
      RustStamp Own = findRustStamp((*File)->getBuffer());
      All = {All.For ? All.For : Own.For, All.UsesStd || Own.UsesStd};
    }
  }
  return All;
}

static void print(Invocation &Call, const Gpu &G) {
  StringRef What = Call.Args.getLastArgValue(OPT_print);
  // cargo takes `..` after a link as if it were none.
  auto PrintPath = [&](Expected<std::string> Path) {
    SmallString<256> Real;
    if (Call.Diag.expect(Path.takeError()) && !sys::fs::real_path(*Path, Real))
      Call.Out << Real << "\n";
  };
  if (What == "sysroot") {
    Compiler ForGpu(Call, G);
    if (const RustToolchain *Rust = ForGpu.rust())
      Call.Out << Rust->sysroot() << "\n";
  } else if (What == "rustflags") {
    Compiler ForGpu(Call, G);
    std::vector<std::string> Flags;
    if (const RustToolchain *Rust = ForGpu.rust();
        Rust &&
        Call.Diag.expect(rustflagsWithStd(*Rust, ForGpu.job()).moveInto(Flags)))
      Call.Out << join(Flags, "\n") << "\n";
  } else if (What == "crate-path") {
    PrintPath(findResource("rust/ptxforge"));
  } else if (What == "host-path") {
    PrintPath(findResource("host"));
  } else if (What == "host-library") {
    PrintPath(findHostLibrary());
  } else {
    Call.Diag.error(
        "bad value for --print: expected target-cpus, passes, sysroot, "
        "crate-path, host-path, host-library or rustflags");
  }
}

/// -c: one bitcode file for each source.
static void compileOnly(Invocation &Call, ArrayRef<Source> Sources,
                        const Gpu &G) {
  Config &C = Call.C;
  Diagnostics &Diag = Call.Diag;
  for (const Source &S : Sources)
    if (!S.isCompiled())
      Diag.error("-c compiles sources, and " + printable(S.In.Path) +
                 " is not one");
  if (Sources.size() > 1 && Call.Args.hasArg(OPT_o, OPT_MF))
    Diag.error("-c writes a file for each source, so -o and -MF go with only "
               "one source");
  // PTX is also what an output of no known suffix stands for.
  if (C.Emit != OutputKind::Bitcode &&
      (C.Emit != OutputKind::Ptx || Call.Args.hasArg(OPT_emit) ||
       StringRef(C.Output).ends_with_insensitive(".ptx")))
    Diag.error("-c writes bitcode, not " + suffixOf(C.Emit) +
               help("drop -c to link, or name the output *.bc"));
  if (!C.ManifestPath.empty())
    Diag.warn("-c writes no manifest" + help("pass --manifest to the link"));
  if (!C.HeaderPath.empty() || !C.LaunchersPath.empty())
    Diag.warn("-c writes no header and no launchers" +
              help("pass --header and --launchers to the link"));
  if (!Diag.ok())
    return;

  Compiler ForGpu(Call, G);
  std::vector<OutputFile> Files;
  std::vector<std::string> Outputs;
  for (const Source &S : Sources) {
    Call.setOutput(Call.Args.getLastArgValue(OPT_o, defaultOutput(S, ".bc")));
    if (is_contained(Outputs, C.Output))
      Diag.error("two sources would both be written to " + printable(C.Output) +
                 help("compile each on its own, with -o"));
    for (const std::string &Path : Call.outputs())
      if (&S == Sources.begin() || !is_contained(Outputs, Path))
        Outputs.push_back(Path);
    std::optional<Compiled> Result = ForGpu.compile(S);
    if (!Result || Call.Args.hasArg(OPT_dry_run))
      continue;
    OutputFile &Object = Files.emplace_back(OutputFile{C.Output, ""});
    if (!clangName(S.Kind).empty())
      Object.Contents = *Result->Modules.front().Contents;
    else
      Diag.expect(makeRustObject(Result->Modules, {&G, Result->UsesStd})
                      .moveInto(Object.Contents));
    append_range(C.Dependencies, Result->FilesRead);
    if (!C.DependencyPath.empty())
      Diag.expect(
          dependencyFile(dependenciesOf(*Result, Call), C)
              .moveInto(Files.emplace_back(OutputFile{C.DependencyPath, ""})
                            .Contents));
  }
  if (Call.protectInputs(Outputs))
    Diag.expect(writeFiles(Files));
}

/// What to link for \p G: the inputs in their order, with sources compiled.
static Program compileProgram(Invocation &Call, ArrayRef<Source> Sources,
                              const Gpu &G, RustStamp Needed) {
  Program P{G.Name.str(), {}, Call.C.Programs.front().Exports};
  Compiler ForGpu(Call, G);
  for (const Source &S : Sources) {
    if (!S.isCompiled()) {
      P.Inputs.push_back(S.In);
    } else if (std::optional<Compiled> Result = ForGpu.compile(S)) {
      std::ranges::move(Result->Modules, std::back_inserter(P.Inputs));
      append_range(Call.C.Dependencies, dependenciesOf(*Result, Call));
      Needed.UsesStd |= Result->UsesStd;
      if (Call.C.describesKernels())
        ForGpu.findSignatures(S, P.Types);
    }
  }
  const RustToolchain *Rust =
      Needed.For || ForGpu.usedRust() ? ForGpu.rust() : nullptr;
  if (Rust)
    append_range(P.Inputs, Rust->libraries());
  if (Rust && Needed.UsesStd)
    if (StdLibrary Std(*Rust, ForGpu.job()); Call.Diag.expect(Std.ensure()))
      append_range(P.Inputs, Std.libraries());
  return P;
}

static void compileAndLink(Invocation &Call, ArrayRef<Source> Sources,
                           std::vector<const Gpu *> Gpus) {
  Config &C = Call.C;
  Call.setOutput(Call.Args.getLastArgValue(
      OPT_o, defaultOutput(Sources.front(), suffixOf(C.Emit))));
  if (!Call.protectInputs(Call.outputs()))
    return;
  C.Passes.LineInfoOnly = debugLevel(Call) == DebugLevel::Lines;
  C.Passes.LinesForReport =
      C.Passes.LineInfoOnly && !Call.Args.hasArg(OPT_g, OPT_lineinfo);

  // With nothing to compile, the linker takes the GPU from the modules.
  RustStamp Stamp = findRustObjects(Sources, C);
  if (Gpus.empty() &&
      (Stamp.For || any_of(Sources, std::mem_fn(&Source::isCompiled))))
    Gpus = {Stamp.For ? Stamp.For : &defaultGpu()};
  std::vector<Program> Programs;
  for (const Gpu *G : Gpus)
    if (Call.Diag.ok())
      Programs.push_back(compileProgram(Call, Sources, *G, Stamp));
  if (!Call.Diag.ok())
    return;
  // With --save-temps, the lines that ptxas names must be those of the file.
  if (!Programs.empty() && !C.SaveTemps)
    C.ProgramsWithLines = [&, Given = C] {
      Diagnostics Quiet("", nulls());
      Invocation Again{Call.Args, Call.ResponseFiles, Given, Quiet, nulls()};
      Again.C.Passes.LineInfoOnly = true;
      std::vector<Program> WithLines;
      WithLines.reserve(Gpus.size());
      for (const Gpu *G : Gpus)
        WithLines.push_back(compileProgram(Again, Sources, *G, Stamp));
      return WithLines;
    };
  if (!Programs.empty())
    C.Programs = std::move(Programs);
  // By now it is known what the sources include.
  if (!Call.protectInputs(Call.outputs()))
    return;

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

static void build(Invocation &Call, ArrayRef<const Gpu *> Gpus) {
  std::vector<Language> Languages = readLanguages(Call.Args, Call.C, Call.Diag);
  for (const opt::Arg *A : Call.Args.filtered(OPT_D, OPT_U))
    if (StringRef(A->getValue()).starts_with('-'))
      Call.Diag.error(A->getSpelling() + " needs a macro, not '" +
                      printable(A->getValue()) + "'");
  if (Call.Args.hasArg(OPT_test) &&
      count(Languages, Language::Rust) + count(Languages, Language::Cargo) != 1)
    Call.Diag.error("--test takes one .rs file" +
                    help("compile other crates with -c first"));
  if (!Call.Diag.ok())
    return;
  std::vector<Source> Sources;
  for (auto [In, Kind] : zip_equal(Call.C.Programs.front().Inputs, Languages))
    Sources.push_back({In, Kind});
  if (Call.Args.hasArg(OPT_c))
    compileOnly(Call, Sources, Gpus.empty() ? defaultGpu() : *Gpus.front());
  else
    compileAndLink(Call, Sources, Gpus);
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

  if (Call.Args.hasArg(OPT_print))
    print(Call, Gpus.empty() ? defaultGpu() : *Gpus.front());
  else if (Given.Inputs.empty())
    Diag.error("no input files");
  else
    build(Call, Gpus);
  if (Diag.ok() && !Call.Args.hasArg(OPT_dry_run))
    prune(Cache(Call.Args.getLastArgValue(OPT_cache_dir)), Call.C.CachePolicy);
}

static void runCargo(Invocation &Call, ArrayRef<std::string> Words) {
  if (Words.empty()) {
    Call.Out << CargoCommandHelp;
    return;
  }
  if (Words.front() == "new") {
    Call.Diag.expect(newPackage(Words.drop_front()));
    return;
  }
  StringRef Given = Call.C.Programs.front().TargetCpu;
  Expected<std::vector<const Gpu *>> Gpus =
      chooseGpus(Given.empty() ? "native" : Given);
  // A package can be built where it cannot run.
  if (!Gpus && Given.empty()) {
    consumeError(Gpus.takeError());
    Gpus = std::vector{&defaultGpu()};
  }
  if (!Call.Diag.expect(Gpus.takeError()))
    return;
  if (Gpus->size() > 1)
    return Call.Diag.error("cargo builds for one GPU at a time");
  Compiler ForGpu(Call, *Gpus->front());
  Command Cargo;
  if (const RustToolchain *Rust = ForGpu.rust();
      Rust &&
      Call.Diag.expect(cargoForGpu(Words, *Rust, ForGpu.job()).moveInto(Cargo)))
    Call.Diag.expect(replaceProcess(Cargo));
}

int main(int Argc, char **Argv) {
  if (sys::path::filename(Argv[0]) == "cargo-ptx") {
    CargoCommandLine Line = splitCargoCommandLine({Argv, size_t(Argc)});
    runTool({"cargo-ptx", "", true}, int(Line.Ours.size()), Line.Ours.data(),
            [&](Invocation &Call) { runCargo(Call, Line.Cargos); });
  }
  runTool({"ptxcc", "compiles Rust and CUDA C++ for NVIDIA GPUs", true}, Argc,
          Argv, runCompiler);
}

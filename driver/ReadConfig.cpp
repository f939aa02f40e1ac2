#include "driver/ReadConfig.h"
#include "passes/pipeline/PassControl.h"
#include "support/Diagnostics.h"
#include "support/PruneCache.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/Path.h"

using namespace llvm;
using namespace llvm::opt;

namespace ptxforge {
namespace {

struct OutputFormat {
  StringLiteral Name, Suffix;
  OutputKind Kind;
};

/// Reads typed values, and reports bad ones.
struct Reader {
  const ArgList &Args;
  Diagnostics &Diag;

  void refuse(const Arg &A, const Twine &Wanted) const {
    Diag.error("bad value in '" + printable(A.getAsString(Args)) +
               "': expected " + Wanted);
  }

  template <typename T>
  T choice(OptionId Id, T Default,
           ArrayRef<std::pair<StringRef, T>> Choices) const {
    const Arg *A = Args.getLastArg(Id);
    if (!A)
      return Default;
    for (const auto &[Name, Value] : Choices)
      if (Name == A->getValue())
        return Value;
    refuse(*A, join(make_first_range(Choices.drop_back()), ", ") +
                   (Choices.size() > 1 ? " or " : "") + Choices.back().first);
    return Default;
  }

  unsigned number(const Arg &A, StringRef Text, unsigned Min) const {
    unsigned Value = 0;
    if (!to_integer(Text, Value, 10) || Value < Min)
      refuse(A, "a number from " + Twine(Min) + " up");
    return Value;
  }
};

} // namespace

static constexpr OutputFormat Formats[] = {
    {"ptx", ".ptx", OutputKind::Ptx},
    {"llvm-ir", ".ll", OutputKind::IR},
    {"llvm-bc", ".bc", OutputKind::Bitcode},
    {"cubin", ".cubin", OutputKind::Cubin},
    {"fatbin", ".fatbin", OutputKind::Fatbin},
    {"manifest", ".json", OutputKind::Manifest}};

StringRef suffixOf(OutputKind Kind) {
  return Formats[static_cast<size_t>(Kind)].Suffix;
}

bool isLinkerWarning(StringRef Name) {
  Name.consume_front("no-");
  return Name == "divergent-barrier" || Name == "duplicated-barrier" ||
         Name == "serialized-wgmma" || Name == "stack-size";
}

static void readMessages(const Tool &T, const Reader &R, PassOptions &Passes) {
  R.Diag.Verbose = R.Args.hasArg(OPT_verbose);
  if (const Arg *A = R.Args.getLastArg(OPT_error_limit))
    R.Diag.ErrorLimit = R.number(*A, A->getValue(), 0);
  bool Terminal = R.Diag.stream().has_colors() && !std::getenv("NO_COLOR");
  R.Diag.stream().enable_colors(
      R.choice<bool>(OPT_color, Terminal,
                     {{"auto", Terminal}, {"always", true}, {"never", false}}));
  for (const Arg *A : R.Args.filtered(OPT_W)) {
    StringRef Name = A->getValue();
    bool On = !Name.consume_front("no-");
    if (Name == "divergent-barrier")
      Passes.WarnDivergentBarrier = On;
    else if (Name == "duplicated-barrier")
      Passes.WarnDuplicatedBarrier = On;
    else if (Name == "serialized-wgmma")
      Passes.WarnSerializedWgmma = On;
    else if (Name == "stack-size")
      Passes.WarnStackSize = On;
    else if (Name == "error")
      R.Diag.FatalWarnings = On;
    else if (!T.IsCompiler)
      R.refuse(*A, "divergent-barrier, duplicated-barrier, serialized-wgmma, "
                   "stack-size or error");
  }
}

static Program readProgram(const ArgList &Args) {
  Program P;
  P.TargetCpu = Args.getLastArgValue(OPT_target_cpu);
  P.Exports = Args.getAllArgValues(OPT_export_symbol);
  bool Whole = false;
  for (const Arg *A : Args.filtered(OPT_INPUT, OPT_l, OPT_whole_archive,
                                    OPT_no_whole_archive)) {
    if (A->getNumValues() == 0)
      Whole = A->getOption().matches(OPT_whole_archive);
    else
      P.Inputs.push_back({A->getValue(), A->getOption().matches(OPT_l), Whole});
  }
  return P;
}

static void readLimits(const Reader &R, PassOptions &Passes) {
  for (const Arg *A : R.Args.filtered(OPT_launch_bounds, OPT_max_registers)) {
    auto [Kernel, Numbers] = StringRef(A->getValue()).rsplit('=');
    if (!StringRef(A->getValue()).contains('='))
      std::swap(Kernel, Numbers);
    KernelLimits &Limits = Passes.Limits[Kernel.str()];
    if (A->getOption().matches(OPT_max_registers)) {
      Limits.MaxRegisters = R.number(*A, Numbers, 1);
      continue;
    }
    auto [Threads, Blocks] = Numbers.split(',');
    Limits.MaxThreads = R.number(*A, Threads, 1);
    if (Numbers.contains(','))
      Limits.MinBlocks = R.number(*A, Blocks, 1);
  }
}

static void readPassSwitches(const Reader &R, PassOptions &Passes) {
  Passes.VerifyEach = R.Args.hasArg(OPT_verify_each);
  if (const Arg *A = R.Args.getLastArg(OPT_opt_bisect_limit))
    Passes.BisectLimit = R.number(*A, A->getValue(), 0);
  for (const Arg *A : R.Args.filtered(OPT_disable_pass)) {
    for (StringRef Name : split(A->getValue(), ',')) {
      if (!is_contained(passNames(), Name))
        R.Diag.error("unknown pass '" + printable(Name) + "'" +
                     help("--print=passes lists them"));
      Passes.DisabledPasses.emplace_back(Name);
    }
  }
}

static void readCodeOptions(const Tool &T, const Reader &R, PassOptions &P) {
  using enum OptLevel;
  const Arg *Level = R.Args.getLastArg(OPT_O);
  // Tests are much code that runs once, and link ten times faster for size.
  OptLevel Compilers = R.Args.hasArg(OPT_test) ? Oz : O3;
  P.Level = Level && !*Level->getValue()
                ? O3
                : R.choice<OptLevel>(OPT_O, T.IsCompiler ? Compilers : O0,
                                     {{"0", O0},
                                      {"1", O1},
                                      {"2", O2},
                                      {"3", O3},
                                      {"s", Os},
                                      {"z", Oz}});
  P.StripDebug = R.Args.hasArg(OPT_strip_debug);
  P.AllowUndefined = R.Args.hasArg(OPT_allow_undefined);
  P.FastMath = R.Args.hasArg(OPT_fast_math);
  P.ReplaceLibm = P.FastMath || R.Args.hasArg(OPT_replace_libm);
  P.FlushToZero = P.FastMath || R.Args.hasArg(OPT_ftz);
  P.Contract = R.choice<bool>(OPT_fp_contract, P.FastMath,
                              {{"fast", true}, {"off", false}});
  P.Restrict = R.Args.hasArg(OPT_restrict);
  P.DeviceScopeAtomics = R.choice<bool>(OPT_atomic_scope, false,
                                        {{"device", true}, {"system", false}});
  readLimits(R, P);
}

static void readTarget(const Reader &R, Config &C) {
  R.choice<bool>(OPT_target, true, {{TargetTriple, true}});
  C.TargetFeatures = join(R.Args.getAllArgValues(OPT_target_feature), ",");
  C.AllowCpuMismatch = R.Args.hasArg(OPT_allow_cpu_mismatch);
  if (const Arg *A = R.Args.getLastArg(OPT_max_ptx_version)) {
    C.MaxPtx = PtxVersion::parse(A->getValue());
    if (!C.MaxPtx)
      R.refuse(*A, "a PTX version, such as 7.8, up to " +
                       allPtxVersions().back().str());
  }
  C.CudaPath = R.Args.getLastArgValue(OPT_cuda_path);
  C.Math = R.choice<MathLibrary>(OPT_math, MathLibrary::Auto,
                                 {{"libdevice", MathLibrary::Libdevice},
                                  {"builtins", MathLibrary::Builtins}});
}

static void readOutputs(const Reader &R, Config &C) {
  C.Output = R.Args.getLastArgValue(OPT_o);
  SmallVector<std::pair<StringRef, OutputKind>> Names;
  for (const OutputFormat &Format : Formats) {
    Names.emplace_back(Format.Name, Format.Kind);
    if (sys::path::extension(C.Output).equals_insensitive(Format.Suffix))
      C.Emit = Format.Kind;
  }
  C.Emit = R.choice<OutputKind>(OPT_emit, C.Emit, Names);
  for (const std::string &List : R.Args.getAllArgValues(OPT_Xptxas))
    for (StringRef Word : split(List, ','))
      C.PtxasArgs.emplace_back(Word);
  C.ManifestPath = R.Args.getLastArgValue(OPT_manifest);
  C.HeaderPath = R.Args.getLastArgValue(OPT_header);
  C.LaunchersPath = R.Args.getLastArgValue(OPT_launchers);
  C.DependencyPath = R.Args.getLastArgValue(OPT_MF);
  C.WhyLive = R.Args.getAllArgValues(OPT_why_live);
  C.Report = R.Args.hasArg(OPT_report);
  C.SaveTemps = R.Args.hasArg(OPT_save_temps);
  C.VerifyMemoryModel = R.Args.hasArg(OPT_verify_memory_model);
  if (C.emitsIR() && (C.Report || !C.ManifestPath.empty()))
    R.Diag.error("--report and --manifest describe PTX, so they do not go with "
                 "an output of LLVM IR");
  else if (C.emitsIR() && C.describesKernels())
    R.Diag.error("--header and --launchers describe PTX, so they do not go "
                 "with an output of LLVM IR");
}

static void readCache(const Tool &T, const Reader &R, Config &C) {
  StringRef Chosen = R.Args.getLastArgValue(OPT_cache_dir);
  if (!T.IsCompiler && Chosen.empty())
    return;
  R.Diag.expect(readCachePolicy().moveInto(C.CachePolicy));
  if (!R.Args.hasArg(OPT_no_link_cache))
    C.CacheDir = Cache(Chosen).root();
}

Config readConfig(const Tool &T, const ArgList &Args, Diagnostics &Diag) {
  Reader R{Args, Diag};
  Config C;
  readMessages(T, R, C.Passes);
  C.Programs.push_back(readProgram(Args));
  C.SearchPaths = Args.getAllArgValues(OPT_L);
  readTarget(R, C);
  readCodeOptions(T, R, C.Passes);
  readPassSwitches(R, C.Passes);
  readOutputs(R, C);
  readCache(T, R, C);
  // rustc leaves out --debug to ask for -Cstrip=debuginfo.
  C.KeepRustDebugInfo = T.IsCompiler || Args.hasArg(OPT_debug);
  if (const Arg *A = Args.getLastArg(OPT_threads))
    C.Threads = R.number(*A, A->getValue(), 1);
  C.DisableFree = true;
  return C;
}

} // namespace ptxforge

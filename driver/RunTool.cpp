#include "driver/RunTool.h"
#include "driver/Faults.h"
#include "driver/ReadConfig.h"
#include "linker/input/InputFiles.h"
#include "linker/output/DependencyFile.h"
#include "linker/output/Outputs.h"
#include "passes/pipeline/PassControl.h"
#include "support/Activity.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/toolkit/Toolkit.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Config/llvm-config.h"
#include "llvm/Support/FileSystem.h"
#include "llvm/Support/Path.h"
#include "llvm/Support/StringSaver.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

/// Whether the value of -MT is one path rather than Make's words: people write
/// -MT "$output", and it may hold a blank.
static bool isTargetPath(StringRef Target, StringRef Output) {
  StringRef Folder = sys::path::parent_path(Target);
  return StringRef(absolutePath(Output)).ends_with(("/" + Target).str()) ||
         absolutePath(Target) == absolutePath(Output) ||
         sys::fs::exists(Target) ||
         (Folder.contains(' ') && sys::fs::is_directory(Folder));
}

void Invocation::setOutput(StringRef Path) {
  C.Output = Path;
  if (Args.hasArg(OPT_MD) && !Args.hasArg(OPT_MF)) {
    SmallString<128> Name(besideOutput(Path, ""));
    sys::path::replace_extension(Name, ".d");
    C.DependencyPath = Name.str();
  }
  std::vector<std::string> Targets;
  for (const opt::Arg *A : Args.filtered(OPT_MT, OPT_MQ))
    if (StringRef Target = A->getValue(); !Target.empty())
      Targets.push_back(A->getOption().matches(OPT_MQ) ||
                                isTargetPath(Target, Path)
                            ? quoteTarget(Target)
                            : Target.str());
  C.DependencyTarget = join(Targets, " ");
}

static std::string tracePath(const Invocation &Call) {
  return Call.Args
      .getLastArgValue(OPT_time_trace_eq,
                       besideOutput(Call.C.Output, ".time-trace"))
      .str();
}

std::vector<std::string> Invocation::outputs() const {
  std::vector<std::string> Paths = listOutputs(C);
  if (Args.hasArg(OPT_time_trace, OPT_time_trace_eq))
    Paths.push_back(tracePath(*this));
  if (Args.hasArg(OPT_reproduce))
    Paths.emplace_back(Args.getLastArgValue(OPT_reproduce));
  return Paths;
}

bool Invocation::protectInputs(ArrayRef<std::string> Outputs) const {
  std::vector<std::string> Read(ResponseFiles);
  append_range(Read, C.Dependencies);
  for (const Program &P : C.Programs)
    append_range(Read, listInputs(P, C));
  if (std::optional<std::string> Path = Toolkit(C.CudaPath).findLibdevice())
    Read.push_back(*Path);
  return Diag.ok() && Diag.expect(validateOutputs(Outputs, Read));
}

/// Answers a question such as --help. False if none was asked.
static bool answer(const Tool &T, const opt::ArgList &Args, raw_ostream &OS) {
  if (Args.hasArg(OPT_help)) {
    printHelp(T, OS);
  } else if (Args.hasArg(OPT_version)) {
    OS << T.Name
       << " " PTXFORGE_VERSION " (ptxforge, LLVM " LLVM_VERSION_STRING ")\n";
  } else if (Args.getLastArgValue(OPT_print) == "target-cpus") {
    for (const Gpu &G : allGpus())
      if (G.isSupported())
        OS << G.Name << "\n";
  } else if (Args.getLastArgValue(OPT_print) == "passes") {
    for (StringRef Name : passNames())
      OS << Name << "\n";
  } else {
    return false;
  }
  return true;
}

static void workWithTrace(const Tool &T, Invocation &Call,
                          function_ref<void(Invocation &)> Work) {
  if (!Call.Args.hasArg(OPT_time_trace, OPT_time_trace_eq))
    return Work(Call);
  constexpr unsigned GranularityMicroseconds = 10;
  timeTraceProfilerInitialize(GranularityMicroseconds, T.Name);
  Work(Call);
  SmallString<0> Trace;
  raw_svector_ostream OS(Trace);
  timeTraceProfilerWrite(OS);
  if (Call.Diag.ok())
    Call.Diag.expect(writeFiles({{tracePath(Call), std::string(Trace)}}));
}

void runTool(const Tool &T, int Argc, char **Argv,
             function_ref<void(Invocation &)> Work) {
  SignalStack Stack;
  errs().enable_colors(errs().has_colors() && !std::getenv("NO_COLOR"));
  Diagnostics Diag(T.Name, errs());
  handleFaults(Diag);
  BumpPtrAllocator Memory;
  StringSaver Saver(Memory);
  std::vector<std::string> ResponseFiles;
  opt::InputArgList Args =
      parseArgs(T, ArrayRef<const char *>(Argv, Argc).drop_front(), Saver,
                ResponseFiles, Diag);

  std::string Printed;
  raw_string_ostream Out(Printed);
  bool OutputIsModule = false;
  if (Diag.ok() && !answer(T, Args, Out)) {
    Invocation Call{Args, ResponseFiles, readConfig(T, Args, Diag), Diag, Out};
    OutputIsModule = Call.C.Output == "-";
    if (Diag.ok())
      workWithTrace(T, Call, Work);
  }
  if (OutputIsModule)
    Diag.forward(Printed);
  else if (!Printed.empty())
    Diag.expect(writeFiles({{"-", Printed}}));
  // LLVM's static destructors would take a tenth of a small link.
  std::_Exit(Diag.ok() ? 0 : 1);
}

} // namespace ptxforge

// The bitcode linker.

#include "driver/Reproduce.h"
#include "driver/RunTool.h"
#include "linker/Link.h"
#include "llvm/Support/FileSystem.h"

using namespace llvm;
using namespace ptxforge;

static void runLinker(Invocation &Call) {
  const Program &P = Call.C.Programs.front();
  Diagnostics &Diag = Call.Diag;
  if (Call.Args.hasArg(OPT_print))
    return Diag.error("bad value for --print: expected target-cpus or passes");
  if (P.Inputs.empty())
    Diag.error("no input files");
  if (Call.C.Output.empty())
    Diag.error("no output file" +
               help("name one with -o; - is standard output"));
  if (!P.TargetCpu.empty())
    Diag.expect(parseGpu(P.TargetCpu).takeError());
  Call.setOutput(Call.C.Output);
  Call.protectInputs(Call.outputs());
  Call.C.KeepRustDebugInfo |= any_of(Call.ResponseFiles, isFirstFormatReplay);
  if (const std::string &Folder = Call.C.CacheDir; Diag.ok() && !Folder.empty())
    if (std::error_code Code = sys::fs::create_directories(Folder + "/"))
      Diag.error("cannot make the cache folder " + printable(Folder) + ": " +
                 Code.message() + help("choose another with --cache-dir"));
  // Before the link, which may be the crash that is to be reported.
  if (Diag.ok() && Call.Args.hasArg(OPT_reproduce))
    Diag.expect(writeReproducer(Call.Args, Call.C));
  if (Diag.ok())
    link(Call.C, Diag, Call.Out);
}

int main(int Argc, char **Argv) {
  runTool({"ptxld", "links LLVM bitcode for NVIDIA GPUs", false}, Argc, Argv,
          runLinker);
}

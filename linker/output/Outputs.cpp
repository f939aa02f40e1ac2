#include "linker/output/Outputs.h"
#include "linker/output/DependencyFile.h"
#include "linker/output/Manifest.h"
#include "linker/output/Report.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/toolkit/Toolkit.h"
#include "llvm/Support/TimeProfiler.h"

using namespace llvm;

namespace ptxforge {

StringRef mathName(MathLibrary Math) {
  constexpr StringLiteral Names[] = {"none", "libdevice", "builtins"};
  return Names[static_cast<size_t>(Math)];
}

std::string ptxBanner(MathLibrary Math) {
  std::string Banner = "// Linked by ptxforge " PTXFORGE_VERSION "\n";
  if (Math != MathLibrary::Auto)
    Banner += "// math: " + mathName(Math).str() + "\n";
  return Banner;
}

static Expected<std::string> mainOutput(MutableArrayRef<LinkedProgram> Programs,
                                        const Config &C, Diagnostics &Diag) {
  switch (C.Emit) {
  case OutputKind::Cubin:
    return Programs.front().Assembled.Bytes;
  case OutputKind::Manifest:
    return manifest(Programs, C.Report);
  case OutputKind::Fatbin: {
    std::vector<FatbinImage> Images;
    for (const LinkedProgram &Linked : Programs)
      Images.push_back(
          {&Linked.TheTarget.gpu(), Linked.Assembled.Bytes, Linked.Code});
    return makeFatbin(Images, Toolkit(C.CudaPath), Diag);
  }
  default:
    return Programs.front().Code;
  }
}

void writeOutputs(MutableArrayRef<LinkedProgram> Programs, const Config &C,
                  Diagnostics &Diag, raw_ostream &Out) {
  TimeTraceScope Timer("Write outputs");
  std::vector<OutputFile> Files;
  if (C.Emit == OutputKind::Cubin || C.Emit == OutputKind::Fatbin || C.Report) {
    std::vector<std::string> Args = C.PtxasArgs;
    if (C.Passes.AllowUndefined)
      Args.emplace_back("--compile-only");
    for (LinkedProgram &Linked : Programs) {
      if (C.SaveTemps)
        Diag.expect(writeFiles(
            {{besideOutput(C.Output,
                           "." + Linked.TheTarget.gpu().Name.str() + ".ptx"),
              Linked.Code}}));
      Diag.expect(assemble(Linked.Code, Linked.TheTarget, Args,
                           Toolkit(C.CudaPath), Diag)
                      .moveInto(Linked.Assembled));
    }
  }
  auto Add = [&](const std::string &Path, Expected<std::string> Contents) {
    Diag.expect(std::move(Contents).moveInto(
        Files.emplace_back(OutputFile{Path, ""}).Contents));
  };
  if (!Diag.ok())
    return;
  Add(C.Output, mainOutput(Programs, C, Diag));
  if (!C.ManifestPath.empty())
    Add(C.ManifestPath, manifest(Programs, C.Report));
  if (!C.DependencyPath.empty()) {
    std::vector<std::string> FilesRead = C.Dependencies;
    for (const LinkedProgram &Linked : Programs)
      append_range(FilesRead, Linked.FilesRead);
    Add(C.DependencyPath, dependencyFile(FilesRead, C));
  }
  if (Diag.ok() && Diag.expect(writeFiles(Files)) && C.Report)
    for (const LinkedProgram &Linked : Programs)
      printReport(Linked, Out);
}

} // namespace ptxforge

#include "linker/output/Outputs.h"
#include "linker/output/Bindings.h"
#include "linker/output/DependencyFile.h"
#include "linker/output/Manifest.h"
#include "linker/output/Report.h"
#include "passes/utils/StdNames.h"
#include "support/Diagnostics.h"
#include "support/Files.h"
#include "target/toolkit/Tools.h"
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
                                        const Config &C, LinkCache &Cache,
                                        Diagnostics &Diag) {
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
    return makeFatbin(Images, {Toolkit(C.CudaPath), Cache, C.Threads, Diag});
  }
  default:
    return Programs.front().Code;
  }
}

static bool needsPtxas(const Config &C) {
  return C.Emit == OutputKind::Cubin || C.Emit == OutputKind::Fatbin ||
         C.Report;
}

static std::string savedPtx(const Config &C, const Gpu &G) {
  return besideOutput(C.Output, "." + G.Name + ".ptx");
}

std::vector<std::string> listOutputs(const Config &C) {
  std::vector<std::string> Paths = {C.Output, C.ManifestPath, C.HeaderPath,
                                    C.LaunchersPath, C.DependencyPath};
  erase(Paths, "");
  if (!C.SaveTemps)
    return Paths;
  for (StringRef Step : {"linked", "legalized", "optimized"})
    Paths.push_back(besideOutput(C.Output, "." + Step + ".ll"));
  if (needsPtxas(C))
    for (const Gpu &G : allGpus())
      Paths.push_back(savedPtx(C, G));
  return Paths;
}

static bool onlyRunsMain(const LinkedProgram &Linked) {
  return StringRef(Linked.Code).contains(std_name::Start) &&
         all_of(kernelsOf(Linked), [](const PtxItem &Kernel) {
           return Kernel.Name == std_name::Start;
         });
}

Error assemblePrograms(MutableArrayRef<LinkedProgram> Programs, const Config &C,
                       LinkCache &Cache, Diagnostics &Diag) {
  if (!needsPtxas(C))
    return Error::success();
  std::vector<std::string> Args = C.PtxasArgs;
  if (C.Passes.AllowUndefined)
    Args.emplace_back("--compile-only");
  std::vector<PtxModule> Modules;
  for (const LinkedProgram &Linked : Programs) {
    if (C.SaveTemps)
      Diag.expect(
          writeFiles({{savedPtx(C, Linked.TheTarget.gpu()), Linked.Code}}));
    Modules.push_back(
        {Linked.Code, Linked.TheTarget,
         !C.Report && !C.Passes.AllowUndefined && onlyRunsMain(Linked)});
  }
  std::vector<Cubin> Cubins;
  if (Error E =
          assemble(Modules, Args, {Toolkit(C.CudaPath), Cache, C.Threads, Diag})
              .moveInto(Cubins))
    return E;
  for (auto [Linked, Assembled] : zip(Programs, Cubins)) {
    Linked.Assembled = std::move(Assembled);
    if (Diag.ok() && C.Report && Linked.Assembled.Usage.empty() &&
        !kernelsOf(Linked).empty())
      Diag.error(
          "ptxas did not say what the kernels use, which --report needs");
  }
  return Error::success();
}

void writeOutputs(MutableArrayRef<LinkedProgram> Programs, const Config &C,
                  LinkCache &Cache, Diagnostics &Diag, raw_ostream &Out) {
  TimeTraceScope Timer("Write outputs");
  std::vector<OutputFile> Files;
  auto Add = [&](const std::string &Path, Expected<std::string> Contents) {
    Diag.expect(std::move(Contents).moveInto(
        Files.emplace_back(OutputFile{Path, ""}).Contents));
  };
  Add(C.Output, mainOutput(Programs, C, Cache, Diag));
  if (!C.ManifestPath.empty())
    Add(C.ManifestPath, manifest(Programs, C.Report));
  if (!C.HeaderPath.empty())
    Add(C.HeaderPath, cHeader(Programs.front(), C.HeaderPath));
  if (!C.LaunchersPath.empty())
    Add(C.LaunchersPath, rustLaunchers(Programs.front()));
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

#include "target/toolkit/Assemble.h"
#include "support/Diagnostics.h"
#include "support/Progress.h"
#include "target/PtxParts.h"
#include "target/Target.h"
#include "target/toolkit/PtxasErrors.h"
#include "target/toolkit/Tools.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/BinaryFormat/Magic.h"
#include "llvm/Object/ELF.h"

using namespace llvm;

namespace ptxforge {

/// ptxas writes its tables of sections and segments last.
static bool isWholeCubin(StringRef Bytes) {
  if (!Bytes.starts_with(ELF::ElfMagic))
    return false;
  auto File = expectedToOptional(object::ELF64LEFile::create(Bytes));
  if (!File)
    return false;
  auto Sections = expectedToOptional(File->sections());
  return Sections && !Sections->empty() &&
         expectedToOptional(File->program_headers());
}

/// The header ends with its own size, and with the size of the images.
static bool isWholeFatbin(StringRef Bytes) {
  using namespace support::endian;
  return Bytes.size() > 16 &&
         identify_magic(Bytes) == file_magic::cuda_fatbinary &&
         read16le(Bytes.data() + 6) + read64le(Bytes.data() + 8) ==
             Bytes.size();
}

/// Among its statistics, ptxas tells that it serializes `wgmma` or ignores
/// `setmaxnreg`.
static bool isStatistics(StringRef Line) {
  return (Line.starts_with("ptxas info") &&
          !Line.contains("Potential Performance Loss")) ||
         Line.contains("bytes stack frame");
}

static std::string logAsNotes(StringRef Log, PtxLines *Source = nullptr) {
  std::string Notes;
  for (StringRef Line : split(Log, '\n'))
    if (!Line.trim().empty() && !isStatistics(Line))
      Notes += note(printable(Line)) + (Source ? Source->describe(Line) : "");
  return Notes;
}

static Error explainPtxas(const ToolRun &Ptxas, const PtxModule &Module) {
  const Target &T = Module.TheTarget;
  StringRef Log = Ptxas.Log, Name = T.gpu().Name;
  PtxLines Source(Module.Ptx);
  std::string Said = logAsNotes(Log, &Source);
  if (Log.contains("is not defined for option 'gpu-name'")) {
    bool Dropped = T.gpu().TheChip->DroppedByCuda13;
    return failure(
        Ptxas.Program + " is too " + (Dropped ? "new" : "old") +
        " to assemble for " + Name + Said +
        help(Dropped ? "CUDA 13 dropped this GPU: give a CUDA 12 toolkit with "
                       "--cuda-path, choose another GPU, or write PTX, which "
                       "needs no ptxas"
                     : "give a newer CUDA toolkit with --cuda-path, or write "
                       "PTX, which needs no ptxas"));
  }
  if (Log.contains("Unsupported .version"))
    return failure(Ptxas.Program + " is too old for PTX " + T.ptx().str() +
                   Said + note("that version is needed by " + T.ptxCause()) +
                   help("give a newer CUDA toolkit with --cuda-path"));
  if (Source.lackedLines())
    return make_error<UnplacedPtxError>(
        Ptxas.Program + " failed" + Said +
        help("with line info, the line of the source is named; --save-temps "
             "keeps the PTX"));
  return failure(Ptxas.Program + " failed" + Said +
                 (Log.contains(", line ")
                      ? help("--save-temps keeps the PTX; inline PTX is "
                             "checked by ptxas alone")
                      : ""));
}

/// The number that ends just before \p Label in \p Line, if there is one.
static void readBefore(StringRef Line, StringRef Label, unsigned &Number) {
  if (Line.contains(Label))
    to_integer(Line.split(Label).first.rsplit(' ').second, Number);
}

StringMap<KernelUsage> parseUsage(StringRef Log) {
  StringMap<KernelUsage> Usage;
  StringRef Kernel, Function;
  for (StringRef Line : split(Log, '\n')) {
    if (Line.contains("Compiling entry function '"))
      Kernel = Function = Line.split('\'').second.split('\'').first;
    else if (Line.contains("Function properties for "))
      Function = Line.rtrim().rsplit(' ').second;
    else if (!Kernel.empty() &&
             (Function == Kernel || Line.contains("Used "))) {
      KernelUsage &U = Usage[Kernel];
      readBefore(Line, " bytes stack frame", U.Stack);
      readBefore(Line, " bytes cumulative stack size", U.Stack);
      readBefore(Line, " bytes spill stores", U.SpillStores);
      readBefore(Line, " bytes spill loads", U.SpillLoads);
      readBefore(Line, " registers", U.Registers);
      readBefore(Line, " bytes smem", U.Shared);
    }
  }
  return Usage;
}

static ToolRun ptxasRun(StringRef Ptx, const Gpu &G,
                        ArrayRef<std::string> ExtraArgs) {
  std::vector<std::string> Args = {"-arch=" + G.Name.str(), "-v", "module.ptx",
                                   "-o", "module.cubin"};
  if (Ptx.contains((".target " + G.Name + ", debug").str()))
    Args.emplace_back("-g");
  else if (Ptx.contains("\t.loc\t"))
    Args.emplace_back("-lineinfo");
  append_range(Args, ExtraArgs);
  return {
      "ptxas", Args, {{"module.ptx", Ptx.str()}}, "module.cubin", isWholeCubin};
}

static Expected<std::string> linkParts(ArrayRef<ToolRun> Parts, const Gpu &G,
                                       const Tools &Cuda) {
  ToolRun Tool{"nvlink",
               {"-arch=" + G.Name.str(), "--suppress-stack-size-warning", "-o",
                "module.cubin"},
               {},
               "module.cubin",
               isWholeCubin};
  for (auto [Index, Part] : enumerate(Parts)) {
    Tool.Args.push_back("part" + utostr(Index) + ".cubin");
    Tool.Inputs.push_back({Tool.Args.back(), Part.Product.value_or("")});
  }
  if (Error E = Cuda.run(Tool))
    return E;
  if (!Tool.Product)
    return failure(Tool.Program + " failed" + logAsNotes(Tool.Log));
  return *Tool.Product;
}

Expected<std::vector<Cubin>> assemble(ArrayRef<PtxModule> Modules,
                                      ArrayRef<std::string> ExtraArgs,
                                      const Tools &Cuda) {
  std::vector<std::vector<std::string>> Cuts;
  std::vector<ToolRun> Runs;
  for (const PtxModule &Module : Modules) {
    const Gpu &G = Module.TheTarget.gpu();
    Cuts.push_back(Module.MayBeCut ? cutPtx(Module.Ptx)
                                   : std::vector<std::string>());
    for (const std::string &Part : Cuts.back())
      Runs.emplace_back(ptxasRun(Part, G, ExtraArgs))
          .Args.emplace_back("--compile-only");
    if (Cuts.back().empty())
      Runs.push_back(ptxasRun(Module.Ptx, G, ExtraArgs));
  }
  Progress::begin("assembling", Runs.size());
  if (Error E = Cuda.run(Runs))
    return E;

  bool Verbose =
      is_contained(ExtraArgs, "-v") || is_contained(ExtraArgs, "--verbose");
  std::vector<Cubin> Cubins;
  ArrayRef<ToolRun> Rest = Runs;
  for (auto [Module, Parts] : zip_equal(Modules, Cuts)) {
    ArrayRef<ToolRun> Own = Rest.take_front(std::max<size_t>(Parts.size(), 1));
    Rest = Rest.drop_front(Own.size());
    for (auto [Index, Ptxas] : enumerate(Own)) {
      if (!Ptxas.Product)
        return explainPtxas(
            Ptxas, {Parts.empty() ? Module.Ptx : StringRef(Parts[Index]),
                    Module.TheTarget});
      for (StringRef Line : split(Ptxas.Log, '\n'))
        if (!Line.empty() && (Verbose || !isStatistics(Line)))
          Cuda.Diag.forward(Line.str() + "\n");
    }
    Cubin &Made = Cubins.emplace_back();
    if (Parts.empty())
      Made = {Own[0].Product.value_or(""), parseUsage(Own[0].Log)};
    else if (Error E = linkParts(Own, Module.TheTarget.gpu(), Cuda)
                           .moveInto(Made.Bytes))
      return E;
  }
  return Cubins;
}

Expected<std::string> makeFatbin(ArrayRef<FatbinImage> Images,
                                 const Tools &Cuda) {
  std::vector<std::string> Args = {"-64", "--create=module.fatbin"};
  std::vector<OutputFile> Files;
  auto Add = [&](const Gpu &G, StringRef Kind, StringRef Contents) {
    Files.push_back({(G.Name + "." + Kind).str(), Contents.str()});
    Args.push_back(("--image3=kind=" + Kind + ",sm=" + G.Name.substr(3) +
                    ",file=" + Files.back().Path)
                       .str());
  };
  for (const FatbinImage &Image : Images)
    Add(*Image.TheGpu, "elf", Image.Cubin);
  // PTX for an `a` or `f` variant runs on few later GPUs or none.
  auto Reach = [](const FatbinImage &Image) {
    const Gpu &G = *Image.TheGpu;
    return std::tuple(!G.isArchSpecific(), !G.isFamilySpecific(), G.number());
  };
  const FatbinImage &Newest = *std::ranges::max_element(Images, {}, Reach);
  Add(*Newest.TheGpu, "ptx", Newest.Ptx);

  ToolRun Tool{"fatbinary", Args, Files, "module.fatbin", isWholeFatbin};
  if (Error E = Cuda.run(Tool))
    return E;
  if (!Tool.Product)
    return failure(Tool.Program + " failed" + logAsNotes(Tool.Log));
  return *Tool.Product;
}

} // namespace ptxforge

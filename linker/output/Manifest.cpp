// Parameter layouts are read back from the PTX, which is what the driver sees.

#include "linker/output/Manifest.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "target/PtxText.h"
#include "target/toolkit/Occupancy.h"
#include "llvm/Support/FormatVariadic.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ptxforge {

/// Changes only if a reader of the old format would misread the new one.
static constexpr int ManifestVersion = 1;
static constexpr unsigned AssumedThreads = 256;

namespace {
struct KernelReport {
  KernelReport(const LinkedProgram &Linked, StringRef Name)
      : Usage(Linked.Assembled.Usage.lookup(Name)),
        Found(Linked.Found.lookup(Name)),
        Threads(Found.MaxThreads ? Found.MaxThreads : AssumedThreads),
        Occupancy(occupancy(Linked.TheTarget.gpu(), Usage, Threads)) {}

  KernelUsage Usage;
  KernelFindings Found;
  unsigned Threads;
  double Occupancy;
};
} // namespace

static std::vector<PtxItem> kernelsOf(const LinkedProgram &Linked) {
  std::vector<PtxItem> Items = splitPtx(Linked.Code);
  erase_if(Items, [](const PtxItem &Item) {
    return !Item.IsKernel || Item.TheKind != PtxItem::Kind::Function;
  });
  return Items;
}

static void writeText(json::OStream &J, StringRef Key, StringRef Text) {
  J.attribute(Key, json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text));
}

static void writePlace(json::OStream &J, const SourcePlace &Place) {
  writeText(J, "function", Place.Function);
  if (Place.File.empty())
    return;
  writeText(J, "file", Place.File);
  J.attribute("line", Place.Line);
}

static void writeReport(json::OStream &J, const KernelReport &Report) {
  J.attribute("registers", Report.Usage.Registers);
  J.attribute("spill_store_bytes", Report.Usage.SpillStores);
  J.attribute("spill_load_bytes", Report.Usage.SpillLoads);
  J.attribute("stack_bytes", Report.Usage.Stack);
  J.attribute("shared_bytes", Report.Usage.Shared);
  J.attribute("block_threads", Report.Threads);
  J.attribute("occupancy", Report.Occupancy);
  J.attributeArray("bounds_checks_in_loops", [&] {
    for (const SourcePlace &Place : Report.Found.ChecksInLoops)
      J.object([&] { writePlace(J, Place); });
  });
  J.attributeArray("local_arrays", [&] {
    for (const LocalArray &Array : Report.Found.LocalArrays)
      J.object([&] {
        J.attribute("bytes", Array.Bytes);
        writePlace(J, Array.Place);
      });
  });
}

static void writeKernel(json::OStream &J, const PtxItem &Kernel) {
  writeText(J, "name", Kernel.Name);
  writeText(J, "demangled", displayName(Kernel.Name));
  J.attributeArray("parameters", [&] {
    for (const PtxParam &Param : kernelParams(Kernel))
      J.object([&] {
        J.attribute("offset", Param.Offset);
        J.attribute("size", Param.Size);
        J.attribute("alignment", Param.Alignment);
      });
  });
}

/// The kernels of one GPU's program.
static void writeProgram(json::OStream &J, const LinkedProgram &Linked,
                         bool WithReport) {
  J.attribute("gpu", Linked.TheTarget.gpu().Name);
  J.attribute("ptx_version", Linked.TheTarget.ptx().str());
  J.attribute("math", mathName(Linked.Math));
  J.attributeArray("kernels", [&] {
    for (const PtxItem &Kernel : kernelsOf(Linked))
      J.object([&] {
        writeKernel(J, Kernel);
        if (WithReport)
          J.attributeObject("report", [&] {
            writeReport(J, KernelReport(Linked, Kernel.Name));
          });
      });
  });
}

std::string manifest(ArrayRef<LinkedProgram> Programs, bool WithReport) {
  std::string Text;
  raw_string_ostream OS(Text);
  json::OStream J(OS, /*IndentSize=*/2);
  J.object([&] {
    J.attribute("version", ManifestVersion);
    writeProgram(J, Programs.front(), WithReport);
    if (Programs.size() > 1)
      J.attributeArray("other_gpus", [&] {
        for (const LinkedProgram &Linked : Programs.drop_front())
          J.object([&] { writeProgram(J, Linked, WithReport); });
      });
  });
  return Text + "\n";
}

static std::string describe(const SourcePlace &Place) {
  if (Place.File.empty())
    return "in " + Place.Function;
  return "at " + printable(Place.File) + ":" + std::to_string(Place.Line) +
         " in " + Place.Function;
}

void printReport(const LinkedProgram &Linked, raw_ostream &OS) {
  std::vector<PtxItem> Kernels = kernelsOf(Linked);
  std::string Title = "kernel (" + Linked.TheTarget.gpu().Name.str() + ")";
  size_t Width = Title.size();
  for (const PtxItem &Kernel : Kernels)
    Width = std::max(Width, displayName(Kernel.Name).size());
  auto Row = [&](StringRef Name, const auto &...Cells) {
    OS << left_justify(Name, Width)
       << formatv("  {0,9}  {1,6}  {2,5}  {3,6}  {4,11}  {5,11}  {6,12}\n",
                  Cells...);
  };

  Row(Title, "registers", "spills", "stack", "shared", "occupancy",
      "loop checks", "local arrays");
  std::string Details;
  bool LacksLines = false;
  for (const PtxItem &Kernel : Kernels) {
    KernelReport R(Linked, Kernel.Name);
    std::string Name = displayName(Kernel.Name);
    Row(Name, R.Usage.Registers, R.Usage.SpillStores, R.Usage.Stack,
        R.Usage.Shared, formatv("{0:P0} at {1}", R.Occupancy, R.Threads).str(),
        R.Found.ChecksInLoops.size(), R.Found.LocalArrays.size());
    auto Detail = [&](const Twine &What, const SourcePlace &Place) {
      Details += (Name + ": " + What + " " + describe(Place) + "\n").str();
      LacksLines |= Place.File.empty();
    };
    for (const SourcePlace &Place : R.Found.ChecksInLoops)
      Detail("bounds check in a loop", Place);
    for (const LocalArray &Array : R.Found.LocalArrays)
      Detail(Twine(Array.Bytes) + " bytes in local memory", Array.Place);
  }
  if (!Details.empty())
    OS << "\n" << Details;
  if (LacksLines)
    OS << "For source lines, compile with line info (-lineinfo, or cargo's "
          "debug = \"line-tables-only\").\n";
}

} // namespace ptxforge

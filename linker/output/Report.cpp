#include "linker/output/Report.h"
#include "support/Demangle.h"
#include "support/Diagnostics.h"
#include "target/toolkit/Occupancy.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/StringExtras.h"
#include "llvm/Support/FormatVariadic.h"

using namespace llvm;

namespace ptxforge {

static constexpr unsigned AssumedThreads = 256;

KernelReport::KernelReport(const LinkedProgram &Linked, StringRef Name)
    : Usage(Linked.Assembled.Usage.lookup(Name)),
      Found(Linked.Found.lookup(Name)),
      Threads(Found.MaxThreads ? Found.MaxThreads : AssumedThreads),
      Occupancy(occupancy(Linked.TheTarget.gpu(), Usage, Threads)) {}

std::vector<PtxItem> kernelsOf(const LinkedProgram &Linked) {
  std::vector<PtxItem> Items = splitPtx(Linked.Code);
  erase_if(Items, [](const PtxItem &Item) {
    return !Item.IsKernel || Item.TheKind != PtxItem::Kind::Function;
  });
  return Items;
}

static std::string describe(const SourcePlace &Place) {
  if (Place.File.empty())
    return "in " + Place.Function;
  return "at " + printable(Place.File) + ":" + std::to_string(Place.Line) +
         " in " + Place.Function +
         (Place.Crate.empty() ? "" : " (crate " + printable(Place.Crate) + ")");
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
  // Kernels that share code share its findings.
  MapVector<std::string, SmallVector<std::string, 1>, StringMap<unsigned>>
      Details;
  bool LacksLines = false, CallsLibm = false;
  for (const PtxItem &Kernel : Kernels) {
    KernelReport R(Linked, Kernel.Name);
    std::string Name = displayName(Kernel.Name);
    Row(Name, R.Usage.Registers, R.Usage.SpillStores, R.Usage.Stack,
        R.Usage.Shared, formatv("{0:P0} at {1}", R.Occupancy, R.Threads).str(),
        R.Found.ChecksInLoops.size(), R.Found.LocalArrays.size());
    auto Detail = [&](const Twine &What, const SourcePlace &Place) {
      Details[(What + " " + describe(Place)).str()].push_back(Name);
      LacksLines |= Place.File.empty();
    };
    for (const SourcePlace &Place : R.Found.ChecksInLoops)
      Detail("bounds check in a loop", Place);
    for (const LocalArray &Array : R.Found.LocalArrays)
      Detail(Twine(Array.Bytes) + " bytes in local memory", Array.Place);
    for (const SoftwareCall &Call : R.Found.SoftwareCalls) {
      Detail(printable(Call.Callee) + " in software", Call.Place);
      CallsLibm |= Call.Callee.starts_with("libm::");
    }
  }
  if (!Details.empty())
    OS << "\n";
  for (const auto &[Finding, Names] : Details)
    OS << join(Names, ", ") << ": " << Finding << "\n";
  if (CallsLibm)
    OS << "--replace-libm takes the libm crate's functions from the GPU's math "
          "library, which rounds differently.\n";
  if (LacksLines)
    OS << "For source lines, compile with line info (-lineinfo, or cargo's "
          "debug = \"line-tables-only\").\n";
}

} // namespace ptxforge

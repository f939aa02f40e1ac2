// Parameter layouts are read back from the PTX, which is what the driver sees.

#include "linker/output/Manifest.h"
#include "linker/output/Report.h"
#include "support/Demangle.h"
#include "target/PtxText.h"
#include "llvm/Support/JSON.h"

using namespace llvm;

namespace ptxforge {

/// Changes only if a reader of the old format would misread the new one.
static constexpr int ManifestVersion = 1;

static void writeText(json::OStream &J, StringRef Key, StringRef Text) {
  J.attribute(Key, json::isUTF8(Text) ? Text.str() : json::fixUTF8(Text));
}

static void writePlace(json::OStream &J, const SourcePlace &Place) {
  writeText(J, "function", Place.Function);
  if (Place.File.empty())
    return;
  writeText(J, "file", Place.File);
  J.attribute("line", Place.Line);
  if (!Place.Crate.empty())
    writeText(J, "crate", Place.Crate);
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
  J.attributeArray("software_math", [&] {
    for (const SoftwareCall &Call : Report.Found.SoftwareCalls)
      J.object([&] {
        writeText(J, "callee", Call.Callee);
        writePlace(J, Call.Place);
      });
  });
}

static void writeKernel(json::OStream &J, const PtxItem &Kernel, const Gpu &G) {
  writeText(J, "name", Kernel.Name);
  writeText(J, "demangled", displayName(Kernel.Name));
  J.attributeArray("parameters", [&] {
    for (const PtxParam &Param : kernelParams(Kernel, G))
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
        writeKernel(J, Kernel, Linked.TheTarget.gpu());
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

} // namespace ptxforge

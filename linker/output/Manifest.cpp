#include "linker/output/Manifest.h"
#include "linker/output/Interface.h"
#include "linker/output/Report.h"
#include "support/Demangle.h"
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

static void writeLimits(json::OStream &J, const PtxLimits &Limits) {
  auto Number = [&](StringRef Key, unsigned Value) {
    if (Value)
      J.attribute(Key, Value);
  };
  auto Shape = [&](StringRef Key, const std::array<unsigned, 3> &Extents) {
    if (Extents[0])
      J.attribute(Key, json::Array(Extents));
  };
  Number("max_threads", Limits.MaxThreads);
  Shape("block", Limits.Block);
  Number("min_blocks", Limits.MinBlocks);
  Number("max_registers", Limits.MaxRegisters);
  Shape("cluster", Limits.Cluster);
  Number("max_cluster_blocks", Limits.MaxClusterBlocks);
}

static void writeKernel(json::OStream &J, const KernelInterface &Kernel) {
  writeText(J, "name", Kernel.Symbol);
  writeText(J, "demangled", displayName(Kernel.Symbol));
  J.attribute("identifier", Kernel.Identifier);
  J.attribute("safe", Kernel.IsSafe);
  J.attributeArray("parameters", [&] {
    for (auto [Index, Place] : enumerate(Kernel.Places))
      J.object([&] {
        if (!Kernel.Parameters.empty()) {
          writeText(J, "name", Kernel.Parameters[Index].Name);
          J.attribute("type", Kernel.Parameters[Index].Type);
        }
        J.attribute("offset", Place.Offset);
        J.attribute("size", Place.Size);
        J.attribute("alignment", Place.Alignment);
      });
  });
  J.attributeObject("limits", [&] { writeLimits(J, Kernel.Limits); });
  J.attributeObject("stack", [&] {
    J.attribute("bytes", Kernel.Stack.Bytes);
    J.attribute("bounded", Kernel.Stack.IsBounded);
  });
}

/// The kernels of one GPU's program.
static void writeProgram(json::OStream &J, const LinkedProgram &Linked,
                         bool WithReport) {
  J.attribute("gpu", Linked.TheTarget.gpu().Name);
  J.attribute("ptx_version", Linked.TheTarget.ptx().str());
  J.attribute("math", mathName(Linked.Math));
  Interface Api(Linked);
  J.attributeArray("kernels", [&] {
    for (const KernelInterface &Kernel : Api.Kernels)
      J.object([&] {
        writeKernel(J, Kernel);
        if (WithReport)
          J.attributeObject("report", [&] {
            writeReport(J, KernelReport(Linked, Kernel.Symbol));
          });
      });
  });
  writeTypes(J, Api.Types);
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

#include "target/Target.h"
#include "support/Diagnostics.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptxforge {

static constexpr PtxVersion OldestPtx{70};

Target::Target(const Gpu &G, std::optional<PtxVersion> Limit, Diagnostics &Diag)
    : TheGpu(&G), Limit(Limit), Diag(&Diag) {
  if (G.OldestPtx >= OldestPtx)
    require(G.OldestPtx, G.Name);
  else
    require(OldestPtx, "every module");
}

void Target::require(PtxVersion Version, const Twine &What, StringRef Where) {
  if (Limit && Version > *Limit)
    Diag->error(What + " needs PTX " + Version.str() +
                ", but --max-ptx-version is " + Limit->str() + Where +
                help("raise --max-ptx-version, if your CUDA driver allows it"));
  if (Version <= Ptx)
    return;
  Ptx = Version;
  Cause = What.str();
  Diag->log("PTX " + Version.str() + " is needed by " + Cause + Where);
}

/// The features that are on at the end of the list.
static SmallSetVector<StringRef, 32> enabledFeatures(StringRef Features) {
  SmallSetVector<StringRef, 32> Enabled;
  for (StringRef Feature : split(Features, ',')) {
    Feature = Feature.trim();
    if (Feature.consume_front("-"))
      Enabled.remove(Feature);
    else if (!Feature.empty())
      Enabled.insert(Feature.drop_front(Feature.starts_with("+")));
  }
  return Enabled;
}

void Target::addFeatures(StringRef Features, StringRef Source) {
  PtxVersion Newest;
  const Gpu *Lacking = nullptr;
  for (StringRef Feature : enabledFeatures(Features)) {
    std::optional<PtxVersion> Version = PtxVersion::parse(Feature);
    std::string Unknown =
        "unknown feature +" + printable(Feature) + " in " + Source.str();
    if (Version && Feature.starts_with("ptx")) {
      Newest = std::max(Newest, *Version);
    } else if (const Gpu *G = findGpu(Feature)) {
      if (!TheGpu->includes(*G) && (!Lacking || G > Lacking))
        Lacking = G;
    } else if (Feature.starts_with("ptx")) {
      Diag->error(Unknown + help("the newest known is PTX " +
                                 allPtxVersions().back().str()));
    } else if (Feature.starts_with("sm_")) {
      Diag->error(Unknown + help("--print=target-cpus lists the known GPUs"));
    } else {
      Diag->warn("ignoring " + Unknown);
    }
  }
  if (Lacking)
    Diag->error(
        Source + " asks for +" + Lacking->Name + ", which " + TheGpu->Name +
        " lacks" +
        help("drop the feature, or build everything for " + Lacking->Name));
  require(Newest, "+ptx" + Twine(Newest.Number) + " in " + Source);
}

} // namespace ptxforge

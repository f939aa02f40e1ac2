#include "driver/ChooseGpus.h"
#include "support/Diagnostics.h"
#include "support/Process.h"
#include "llvm/ADT/StringExtras.h"

using namespace llvm;

namespace ptxforge {

/// A static program cannot load the driver's library, so it asks nvidia-smi.
static Expected<const Gpu &> nativeGpu() {
  auto NoGpu = [](const Twine &Why) {
    return failure("cannot find a GPU for --target-cpu=native" + note(Why) +
                   help("name the GPU, as in --target-cpu=sm_90"));
  };
  Command Query{
      {"nvidia-smi", "--query-gpu=compute_cap", "--format=csv,noheader"}};
  const char *Visible = std::getenv("CUDA_VISIBLE_DEVICES");
  StringRef First = StringRef(Visible).split(',').first;
  if (!First.empty() && !First.starts_with("MIG"))
    Query.Args.push_back("--id=" + First.str());
  Expected<Outcome> Answer = run(Query);
  if (!Answer)
    return NoGpu(toString(Answer.takeError()));
  StringRef Line = StringRef(Answer->Output).split('\n').first.trim();
  auto [Major, Minor] = Line.split('.');
  if (Answer->Status != 0 || Minor.empty() || !all_of(Major, isDigit))
    return NoGpu("nvidia-smi says: " + printable(Line));
  return parseGpu(("sm_" + Major + Minor).str(), note("found by nvidia-smi"));
}

Expected<std::vector<const Gpu *>> chooseGpus(StringRef List) {
  std::vector<const Gpu *> Gpus;
  for (StringRef Name : split(List, ',')) {
    // nvcc's name for the PTX of a GPU.
    std::string Real =
        Name.consume_front("compute_") ? "sm_" + Name.str() : Name.str();
    Expected<const Gpu &> G = Name == "native" ? nativeGpu() : parseGpu(Real);
    if (!G)
      return G.takeError();
    if (!is_contained(Gpus, &*G))
      Gpus.push_back(&*G);
  }
  sort(Gpus, std::less());
  return Gpus;
}

} // namespace ptxforge

// LLVM does not export its GPUs and PTX versions; test/target/gpu-table.test
// compares them with llc and with ptxas.

#include "target/Gpu.h"
#include "support/Diagnostics.h"
#include "target/backend/Compat.h"
#include "llvm/ADT/STLExtras.h"
#include "llvm/Support/MathExtras.h"

using namespace llvm;

namespace ptxforge {

static constexpr PtxVersion Versions[] = {
    {32}, {40}, {41}, {42}, {43}, {50}, {60}, {61}, {62}, {63}, {64}, {65},
    {70}, {71}, {72}, {73}, {74}, {75}, {76}, {77}, {78}, {80}, {81}, {82},
    {83}, {84}, {85}, {86}, {87}, {88}, {90}, {91}, {92}, {93}};

// From NVIDIA's technical specifications. Each is named for the first GPU with
// these figures.
static constexpr Chip Sm70{64, 32, 96, /*DroppedByCuda13=*/true};
static constexpr Chip Sm75{32, 16, 64};
static constexpr Chip Sm80{64, 32, 164};
static constexpr Chip Sm86{48, 16, 100};
static constexpr Chip Sm87{48, 16, 164};
static constexpr Chip Sm89{48, 24, 100};
static constexpr Chip Sm90{64, 32, 228};
// PTX 9.0 renamed it to sm_110.
static constexpr Chip Sm101{48, 24, 228, /*DroppedByCuda13=*/true, {{88}}};
static constexpr Chip Sm110{48, 24, 228};

static constexpr Gpu Gpus[] = {
    {"sm_20", {32}},           {"sm_21", {32}},
    {"sm_30", {32}},           {"sm_32", {40}},
    {"sm_35", {32}},           {"sm_37", {41}},
    {"sm_50", {40}},           {"sm_52", {41}},
    {"sm_53", {42}},           {"sm_60", {50}},
    {"sm_61", {50}},           {"sm_62", {50}},
    {"sm_70", {60}, &Sm70},    {"sm_72", {61}, &Sm70},
    {"sm_75", {63}, &Sm75},    {"sm_80", {70}, &Sm80},
    {"sm_86", {71}, &Sm86},    {"sm_87", {74}, &Sm87},
    {"sm_88", {90}, &Sm86},    {"sm_89", {78}, &Sm89},
    {"sm_90", {78}, &Sm90},    {"sm_90a", {80}, &Sm90},
    {"sm_100", {86}, &Sm90},   {"sm_100f", {88}, &Sm90},
    {"sm_100a", {86}, &Sm90},  {"sm_101", {86}, &Sm101},
    {"sm_101f", {88}, &Sm101}, {"sm_101a", {86}, &Sm101},
    {"sm_103", {88}, &Sm90},   {"sm_103f", {88}, &Sm90},
    {"sm_103a", {88}, &Sm90},  {"sm_110", {90}, &Sm110},
    {"sm_110f", {90}, &Sm110}, {"sm_110a", {90}, &Sm110},
    {"sm_120", {87}, &Sm89},   {"sm_120f", {88}, &Sm89},
    {"sm_120a", {87}, &Sm89},  {"sm_121", {88}, &Sm89},
    {"sm_121f", {88}, &Sm89},  {"sm_121a", {88}, &Sm89},
};

ArrayRef<PtxVersion> allPtxVersions() {
  return {Versions, upper_bound(Versions, NewestBackendPtx)};
}

std::optional<PtxVersion> PtxVersion::parse(StringRef Text) {
  Text.consume_front("ptx");
  for (PtxVersion Version : allPtxVersions())
    if (Text == std::to_string(Version.Number) || Text == Version.str())
      return Version;
  return std::nullopt;
}

std::string PtxVersion::str() const {
  return std::to_string(Number / 10) + "." + std::to_string(Number % 10);
}

/// The first run of digits in \p Name, or 0.
static unsigned numberIn(StringRef Name) {
  unsigned Number = 0;
  Name = Name.substr(Name.find_first_of("0123456789"));
  return Name.consumeInteger(10, Number) ? 0 : Number;
}

unsigned Gpu::number() const { return numberIn(Name); }

unsigned Gpu::paramBase(uint64_t Bytes) const {
  // Where they start in the constant bank, as ptxas records it in a cubin.
  if (number() < 90)
    return Bytes <= MaxSmallParamBytes ? 0x160 : 0;
  return number() == 90 ? 0x210 : 0;
}

unsigned Gpu::maxStaticSharedBytes() const {
  return (isArchSpecific() ? TheChip->SharedKiB - 1 : 48) * 1024;
}

unsigned Gpu::sharedBytesTaken(unsigned Bytes) const {
  // From sm_80 on, the driver keeps 1 KiB for each block.
  return number() >= 80 ? alignTo(Bytes + 1024, 128) : alignTo(Bytes, 256);
}

bool Gpu::includes(const Gpu &Other) const {
  if (Other.isArchSpecific())
    return Name == Other.Name;
  if (Other.isFamilySpecific() && (number() / 10 != Other.number() / 10 ||
                                   !(isArchSpecific() || isFamilySpecific())))
    return false;
  return number() >= Other.number();
}

ArrayRef<Gpu> allGpus() { return Gpus; }

const Gpu *findGpu(StringRef Name) {
  const Gpu *Found =
      find_if(Gpus, [&](const Gpu &G) { return G.Name == Name; });
  return Found == std::end(Gpus) ? nullptr : Found;
}

const Gpu &defaultGpu() { return *findGpu("sm_70"); }

/// Nearest in spelling, and among those in number.
static const Gpu &nearestGpu(StringRef Name) {
  auto Distance = [&](const Gpu &G) {
    unsigned Number = numberIn(Name);
    return std::tuple(!G.isSupported(), G.number() != Number,
                      G.Name.edit_distance_insensitive(Name),
                      AbsoluteDifference(G.number(), Number));
  };
  return *min_element(Gpus, [&](const Gpu &A, const Gpu &B) {
    return Distance(A) < Distance(B);
  });
}

std::string rebuildCoreHelp(StringRef Name) {
  return help("build every Rust crate with -Ctarget-cpu=" + Name +
              " in RUSTFLAGS, and rebuild core to match with cargo "
              "-Zbuild-std=core (ptxcc does both)") +
         help("to keep a prebuilt core for an older GPU, pass "
              "--allow-cpu-mismatch (from rustc: "
              "-Clink-arg=--allow-cpu-mismatch)");
}

Expected<const Gpu &> parseGpu(StringRef Name, StringRef Source) {
  const Gpu *Found = findGpu(Name);
  if (!Found)
    return failure("unknown GPU '" + printable(Name) + "'; did you mean '" +
                   nearestGpu(Name).Name + "'?" + Source +
                   help("--print=target-cpus lists the supported GPUs"));
  if (Found->isSupported())
    return *Found;
  StringRef Oldest = defaultGpu().Name;
  return failure(
      "GPU " + Name + " is known but unsupported: the oldest supported is " +
      Oldest + Source +
      (Name == "sm_30" ? note("sm_30 is the default of Rust up to 1.96") : "") +
      help("choose your GPU, " + Oldest + " or later, with --target-cpu") +
      rebuildCoreHelp(Oldest));
}

} // namespace ptxforge

// The GPUs and PTX versions that LLVM's backend knows.

#ifndef PTXFORGE_TARGET_GPU_H
#define PTXFORGE_TARGET_GPU_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Error.h"
#include <compare>
#include <optional>
#include <string>

namespace ptxforge {

struct PtxVersion {
  unsigned Number = 0; ///< 78 is PTX 7.8.

  /// Takes "7.8", "78" or "ptx78", if LLVM knows that version.
  static std::optional<PtxVersion> parse(llvm::StringRef Text);
  std::string str() const;
  auto operator<=>(const PtxVersion &) const = default;
};

/// In ascending order.
llvm::ArrayRef<PtxVersion> allPtxVersions();

/// Parameters of more bytes need PTX 8.1, and lie elsewhere before sm_90.
inline constexpr uint64_t MaxSmallParamBytes = 4352;

/// What the variants of one compute capability share.
struct Chip {
  /// The most that a multiprocessor runs at once.
  unsigned Warps, Blocks;
  /// The shared memory of a multiprocessor.
  unsigned SharedKiB;
  /// Whether CUDA 13's ptxas no longer assembles for it.
  bool DroppedByCuda13 = false;
  /// If set, the last version under which it has all its instructions.
  std::optional<PtxVersion> NewestPtx = std::nullopt;
};

struct Gpu {
  llvm::StringLiteral Name;
  PtxVersion OldestPtx;
  /// Null if the GPU is not supported.
  const Chip *TheChip = nullptr;

  /// 90 for sm_90 and for sm_90a.
  unsigned number() const;
  bool isArchSpecific() const { return Name.ends_with("a"); }
  bool isFamilySpecific() const { return Name.ends_with("f"); }
  bool isSupported() const { return TheChip; }

  bool hasBFloatFma() const { return number() >= 80; }
  bool addsBFloats() const { return number() >= 90; }
  bool convertsIntegersToBFloat() const { return number() >= 90; }
  bool hasClusters() const { return number() >= 90; }

  /// The address from which the alignments of a kernel's parameters count, if
  /// laid out from zero they take \p Bytes.
  unsigned paramBase(uint64_t Bytes) const;

  /// The most static shared memory that a kernel may have.
  unsigned maxStaticSharedBytes() const;
  /// The shared memory that a block takes up, if it asks for \p Bytes.
  unsigned sharedBytesTaken(unsigned Bytes) const;

  /// Whether this GPU has every instruction of \p Other.
  bool includes(const Gpu &Other) const;
};

/// Oldest first, unsupported ones too.
llvm::ArrayRef<Gpu> allGpus();
const Gpu &defaultGpu();
const Gpu *findGpu(llvm::StringRef Name);

/// Finds a supported GPU, or explains what to use instead. \p Source is a note
/// on where the name came from.
llvm::Expected<const Gpu &> parseGpu(llvm::StringRef Name,
                                     llvm::StringRef Source = "");

/// The remedy for a `core` that was built for another GPU than \p Name.
std::string rebuildCoreHelp(llvm::StringRef Name);

} // namespace ptxforge

#endif

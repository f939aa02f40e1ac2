// What kind of thing one of NVPTX's intrinsics is.

#ifndef PTXFORGE_PASSES_UTILS_INTRINSICS_H
#define PTXFORGE_PASSES_UTILS_INTRINSICS_H

#include <cstdint>
#include <optional>

namespace llvm {
class Value;
} // namespace llvm

namespace ptxforge {

/// The special registers that place a thread, along any axis.
enum class SpecialRegister : uint8_t {
  None,
  ThreadIndex,
  Lane, ///< Its index in the warp, a mask of lanes, or the warp's index.
  BlockSize,
  BlockIndex,
  GridSize,
  WarpSize,
};

SpecialRegister registerReadBy(const llvm::Value &V);

struct Barrier {
  enum class Among : uint8_t { Warp, Block, Cluster } Threads;
  /// Whether all threads must execute it as one instruction.
  bool IsAligned;
};

std::optional<Barrier> asBarrier(const llvm::Value &V);

} // namespace ptxforge

#endif

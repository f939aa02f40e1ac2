// The PTX version that inline PTX needs, by a list of the common instructions
// that came later than their GPUs.

#ifndef PTXFORGE_PASSES_UTILS_INLINEVERSION_H
#define PTXFORGE_PASSES_UTILS_INLINEVERSION_H

#include "target/Gpu.h"
#include "llvm/ADT/StringRef.h"
#include <optional>

namespace llvm {
class Instruction;
} // namespace llvm

namespace ptxforge {

struct LateOpcode {
  llvm::StringRef Text;
  PtxVersion Version;
};

/// The newest such instruction in \p I, if that is inline PTX. Without a
/// \p GpuName, it may be one that is late on only some GPUs.
std::optional<LateOpcode> findLateOpcode(const llvm::Instruction &I,
                                         llvm::StringRef GpuName = "");

} // namespace ptxforge

#endif

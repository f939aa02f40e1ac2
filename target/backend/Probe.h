#ifndef PTXFORGE_TARGET_BACKEND_PROBE_H
#define PTXFORGE_TARGET_BACKEND_PROBE_H

#include "target/Gpu.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

/// Asks the backend where a small module can be lowered. It has thousands of
/// intrinsics, whose requirements are known only to its instruction selector.
class Probe {
public:
  explicit Probe(const llvm::Module &M);

  /// The oldest version, \p From or later, at which \p G can run the module.
  std::optional<PtxVersion> oldestPtx(const Gpu &G, PtxVersion From) const;
  /// The oldest supported GPU that can run it, or null.
  const Gpu *oldestGpu() const;

private:
  bool lowers(const Gpu &G, PtxVersion Ptx) const;

  std::string Bitcode;
};

/// For a fatal error handler to call first: if this thread is inside a probe,
/// fails the probe and does not return. LLVM has one handler for the process,
/// so a program that uses probes must install it.
void failProbeIfRunning();

} // namespace ptxforge

#endif

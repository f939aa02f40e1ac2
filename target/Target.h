// The GPU and PTX version of one link, and the rule that resolves the version.

#ifndef PTXFORGE_TARGET_TARGET_H
#define PTXFORGE_TARGET_TARGET_H

#include "target/Gpu.h"

namespace ptxforge {

class Diagnostics;

/// The PTX version is the maximum of all that is required of it.
class Target {
public:
  /// Starts at the oldest version that supports \p G, and no lower than 7.0.
  Target(const Gpu &G, std::optional<PtxVersion> Limit, Diagnostics &Diag);

  const Gpu &gpu() const { return *TheGpu; }
  PtxVersion ptx() const { return Ptx; }
  /// What made the version as high as it is.
  llvm::StringRef ptxCause() const { return Cause; }

  bool allows(PtxVersion Version) const { return !Limit || Version <= *Limit; }

  /// Raises the version to \p Version; past the limit, that is an error.
  /// \p Where holds notes that locate \p What.
  void require(PtxVersion Version, const llvm::Twine &What,
               llvm::StringRef Where = "");

  /// Applies a list such as "+sm_80,+ptx78" that came from \p Source.
  void addFeatures(llvm::StringRef Features, llvm::StringRef Source);

private:
  const Gpu *TheGpu;
  PtxVersion Ptx;
  std::string Cause;
  std::optional<PtxVersion> Limit;
  Diagnostics *Diag;
};

} // namespace ptxforge

#endif

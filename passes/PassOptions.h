#ifndef PTXFORGE_PASSES_PASSOPTIONS_H
#define PTXFORGE_PASSES_PASSOPTIONS_H

#include "target/backend/Machine.h"
#include <map>
#include <optional>
#include <string>
#include <vector>

namespace ptxforge {

/// Limits on one kernel; 0 means none.
struct KernelLimits {
  unsigned MaxThreads = 0;
  unsigned MinBlocks = 0;
  unsigned MaxRegisters = 0;
};

/// The options that passes read.
struct PassOptions {
  OptLevel Level = OptLevel::O0;
  bool StripDebug = false;
  bool LineInfoOnly = false;
  /// Nobody asked for line info but --report, so it must not change the code.
  bool LinesForReport = false;
  bool AllowUndefined = false;
  bool WarnDuplicatedBarrier = true;
  bool WarnDivergentBarrier = false;
  bool WarnStackSize = true;
  bool WarnSerializedWgmma = true;

  // These change what a program means.
  bool Contract = false;
  bool FlushToZero = false;
  bool FastMath = false;
  bool ReplaceLibm = false;
  bool Restrict = false;
  bool DeviceScopeAtomics = false;

  /// By kernel name; the entry for "" is for kernels with no limit of their
  /// own.
  std::map<std::string, KernelLimits> Limits;

  // These are for finding a fault in a pass.
  bool VerifyEach = false;
  std::vector<std::string> DisabledPasses;
  /// How many runs of optional passes to allow.
  std::optional<unsigned> BisectLimit;

  bool optimizes() const { return Level != OptLevel::O0; }
  /// Every member, for the key of a cache.
  std::string spell() const;
};

} // namespace ptxforge

#endif

// Runs the toolkit's programs: several at once, and none again on what it has
// seen.

#ifndef PTXFORGE_TARGET_TOOLKIT_TOOLS_H
#define PTXFORGE_TARGET_TOOLKIT_TOOLS_H

#include "support/Files.h"
#include "target/toolkit/Toolkit.h"

namespace ptxforge {

class Diagnostics;
class LinkCache;

/// One run, in a scratch folder, so that no path of ours ends up in the
/// product.
struct ToolRun {
  llvm::StringRef Name;
  std::vector<std::string> Args;
  std::vector<OutputFile> Inputs;
  llvm::StringRef ProductName;
  /// The tools exit with 0 after a short write.
  bool (*IsWhole)(llvm::StringRef);

  std::string Program = {}, Log = {};
  std::optional<std::string> Product = {}; ///< Unless it failed.
};

struct Tools {
  /// \p Runs are of one program. Fails if that is missing, is killed or writes
  /// too little; the first such error is returned.
  llvm::Error run(llvm::MutableArrayRef<ToolRun> Runs) const;

  Toolkit Cuda;
  LinkCache &Cache;
  unsigned Threads; ///< 0 means one for each core.
  Diagnostics &Diag;
};

} // namespace ptxforge

#endif

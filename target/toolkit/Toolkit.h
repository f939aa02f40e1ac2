// Finding the parts of a CUDA toolkit.

#ifndef PTXFORGE_TARGET_TOOLKIT_TOOLKIT_H
#define PTXFORGE_TARGET_TOOLKIT_TOOLKIT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace ptxforge {

/// Looks only when asked. A folder that the user gave is the only one searched.
class Toolkit {
public:
  explicit Toolkit(llvm::StringRef CudaPath) : CudaPath(CudaPath) {}

  std::optional<std::string> findLibdevice() const;
  std::optional<std::string> findProgram(llvm::StringRef Name) const;
  /// The folder that holds cuda_runtime.h.
  std::optional<std::string> findHeaders() const;

  /// The help line of an error about a part that was not found.
  std::string advice() const;

private:
  std::optional<std::string> find(llvm::ArrayRef<llvm::StringRef> Names) const;

  std::string CudaPath;
};

} // namespace ptxforge

#endif

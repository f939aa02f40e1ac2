#ifndef PTXFORGE_TARGET_BACKEND_INLINEDLINES_H
#define PTXFORGE_TARGET_BACKEND_INLINEDLINES_H

#include "target/Gpu.h"
#include <string>
#include <vector>

namespace llvm {
class DILocation;
class Module;
} // namespace llvm

namespace ptxforge {

/// From this version on, a `.loc` can say where its function was inlined.
inline constexpr PtxVersion InlinedAtPtx{72};

/// Gets those `.loc`s through a backend that writes only the innermost line.
class InlinedLines {
public:
  /// Gives each inlined instruction of \p M a line that stands for its place.
  void hide(llvm::Module &M);
  /// \p Ptx, which was made of that module, with the places spelled out.
  std::string reveal(llvm::StringRef Ptx) const;

private:
  std::vector<const llvm::DILocation *> Places;
};

} // namespace ptxforge

#endif

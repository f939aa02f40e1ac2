// A module's file, and what can be told of it without a driver.

#ifndef PTXFORGE_DRIVER_RUNNER_IMAGE_H
#define PTXFORGE_DRIVER_RUNNER_IMAGE_H

#include "llvm/Support/Error.h"
#include <string>

namespace ptxforge {

struct Image {
  /// As messages show it.
  std::string Name;
  std::string Bytes;
  /// Rather than a cubin or a fatbin.
  bool IsText = false;

  /// The driver is told no length, so a binary that was cut short is refused
  /// here.
  static llvm::Expected<Image> read(llvm::StringRef Path);

  /// Such as "sm_90". Empty for a fatbin, or if it does not say.
  std::string gpu() const;
};

} // namespace ptxforge

#endif

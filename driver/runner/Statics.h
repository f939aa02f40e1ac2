#ifndef PTXFORGE_DRIVER_RUNNER_STATICS_H
#define PTXFORGE_DRIVER_RUNNER_STATICS_H

#include "runtime/host/Cuda.h"
#include <vector>

namespace ptxforge {

/// The first values of the statics that a module of tests lists.
class Statics {
public:
  /// Saves nothing of a module that has no list.
  cuda::Result save(cuda::Handle Module);
  cuda::Result restore() const;

private:
  std::vector<std::pair<cuda::Address, std::string>> Values;
};

} // namespace ptxforge

#endif

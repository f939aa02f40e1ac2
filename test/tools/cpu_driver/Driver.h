// What the two halves of the driver share.

#ifndef PTXFORGE_TEST_TOOLS_CPU_DRIVER_DRIVER_H
#define PTXFORGE_TEST_TOOLS_CPU_DRIVER_DRIVER_H

#include "runtime/host/Cuda.h"

namespace ptxforge::cuda {

inline constexpr Result InvalidValue = 1, InvalidContext = 201,
                        InvalidHandle = 400;

struct Module;

struct Function {
  void (*Entry)(void **);
  std::string Name;
  Handle Context;
  int SharedBytes = 48 << 10;
};

/// Takes IR.
Result loadModule(Module **New, const void *Image);
/// Prints a line if CPU_DRIVER_LOG is set.
void logCall(const std::string &Line);
/// Streams are numbered from 3 on, and the default one is 1.
std::string nameOf(Handle Stream);

} // namespace ptxforge::cuda

// NOLINTBEGIN(readability-identifier-naming): these are the driver's names.
extern "C" {
int cuCtxGetCurrent(void **Context);
int cuCtxSynchronize();
int cuMemAlloc_v2(void **Memory, size_t Size);
}
// NOLINTEND(readability-identifier-naming)

#endif

// The driver's compiler.

#ifndef PTXFORGE_DRIVER_RUNNER_JIT_H
#define PTXFORGE_DRIVER_RUNNER_JIT_H

#include "runtime/host/Cuda.h"
#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/bit.h"

namespace ptxforge {

/// Options for the driver's compiler, which say where to put its errors.
struct JitLog {
  char Text[4096] = {};
  llvm::SmallVector<int> Keys = {cuda::JitErrorLog, cuda::JitErrorLogSize};
  llvm::SmallVector<void *> Values = {Text,
                                      llvm::bit_cast<void *>(sizeof Text - 1)};
};

struct Compiled {
  cuda::Result Code = cuda::Success;
  std::string Cubin = {}, Log = {};
};

/// Compiles each of \p Parts, and links them.
Compiled compilePtx(llvm::ArrayRef<std::string> Parts, cuda::Handle Context);

} // namespace ptxforge

#endif

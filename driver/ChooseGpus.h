#ifndef PTXFORGE_DRIVER_CHOOSEGPUS_H
#define PTXFORGE_DRIVER_CHOOSEGPUS_H

#include "target/Gpu.h"
#include <vector>

namespace ptxforge {

/// Reads a list such as "sm_80,sm_90" or "native". The result is oldest first,
/// and has no GPU twice.
llvm::Expected<std::vector<const Gpu *>> chooseGpus(llvm::StringRef List);

} // namespace ptxforge

#endif

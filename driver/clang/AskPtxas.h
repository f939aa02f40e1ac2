#ifndef PTXFORGE_DRIVER_CLANG_ASKPTXAS_H
#define PTXFORGE_DRIVER_CLANG_ASKPTXAS_H

#include "target/Gpu.h"

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

struct Job;

/// The oldest PTX version, not below the job's, that has all the inline PTX of
/// \p M. None if there is no ptxas that can tell.
std::optional<PtxVersion> askPtxasForVersion(const llvm::Module &M,
                                             const Job &J);

} // namespace ptxforge

#endif

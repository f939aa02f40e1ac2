// The two slow steps of a link, spread over threads if the module is large.
// How a module is split depends on the module alone, never on the number of
// threads, so the result is always the same bytes.

#ifndef PTXFORGE_LINKER_PARTS_PARALLEL_H
#define PTXFORGE_LINKER_PARTS_PARALLEL_H

#include "linker/Config.h"

namespace ptxforge {

class PassControl;

void optimizeInParallel(llvm::Module &M, const MachineSpec &Spec,
                        const Config &C, PassControl &Control,
                        std::vector<std::string> &Errors);

/// Returns the PTX of \p M, which is of no use afterwards.
std::string emitInParallel(llvm::Module &M, const MachineSpec &Spec,
                           const Config &C, PassControl &Control,
                           std::vector<std::string> &Errors);

} // namespace ptxforge

#endif

// The kernels and their parameters, as JSON.

#ifndef PTXFORGE_LINKER_OUTPUT_MANIFEST_H
#define PTXFORGE_LINKER_OUTPUT_MANIFEST_H

#include "linker/output/Outputs.h"

namespace ptxforge {

/// docs/manifest.md gives the format. \p WithReport adds what --report prints.
std::string manifest(llvm::ArrayRef<LinkedProgram> Programs, bool WithReport);

} // namespace ptxforge

#endif

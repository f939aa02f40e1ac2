#ifndef PTXFORGE_LINKER_LINK_H
#define PTXFORGE_LINKER_LINK_H

#include "linker/Config.h"
#include "support/Diagnostics.h"

namespace ptxforge {

/// Links, and writes the outputs that \p C names; on failure, none of them.
/// --report and --why-live print to \p Out.
bool link(const Config &C, Diagnostics &Diag, llvm::raw_ostream &Out);

} // namespace ptxforge

#endif

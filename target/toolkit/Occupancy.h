#ifndef PTXFORGE_TARGET_TOOLKIT_OCCUPANCY_H
#define PTXFORGE_TARGET_TOOLKIT_OCCUPANCY_H

#include "target/toolkit/Assemble.h"

namespace ptxforge {

/// The share, from 0 to 1, of a multiprocessor's warps that blocks of
/// \p Threads can fill, with no dynamic shared memory.
double occupancy(const Gpu &G, const KernelUsage &Usage, unsigned Threads);

} // namespace ptxforge

#endif

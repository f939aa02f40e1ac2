#ifndef PTXFORGE_SUPPORT_PRUNECACHE_H
#define PTXFORGE_SUPPORT_PRUNECACHE_H

#include "support/Cache.h"
#include "llvm/Support/CachePruning.h"

namespace ptxforge {

/// Our defaults, as changed by PTXFORGE_CACHE_POLICY.
llvm::Expected<llvm::CachePruningPolicy> readCachePolicy();

/// If it is time to, removes the entries that \p Policy has no room for, but
/// none that a process has claimed.
void prune(const Cache &TheCache, const llvm::CachePruningPolicy &Policy);

} // namespace ptxforge

#endif

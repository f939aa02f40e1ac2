// How much stack the kernels of a module take, going by its PTX.

#ifndef PTXFORGE_TARGET_PTXSTACK_H
#define PTXFORGE_TARGET_PTXSTACK_H

#include "llvm/ADT/StringMap.h"

namespace ptxforge {

struct StackUse {
  /// On the deepest chain of calls, without what ptxas adds.
  uint64_t Bytes = 0;
  /// False with recursion, a call through a pointer or a dynamic allocation.
  bool IsBounded = true;
};

/// For each function, with its callees.
llvm::StringMap<StackUse> stackUses(llvm::StringRef Ptx);

} // namespace ptxforge

#endif

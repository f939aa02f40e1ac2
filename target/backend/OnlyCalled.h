#ifndef PTXFORGE_TARGET_BACKEND_ONLYCALLED_H
#define PTXFORGE_TARGET_BACKEND_ONLYCALLED_H

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

/// For the backend alone: no pass may take a function's address after this.
void markOnlyCalled(llvm::Module &M);

} // namespace ptxforge

#endif

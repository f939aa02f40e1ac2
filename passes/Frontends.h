// Rewrites that ptxcc applies to what a front end makes, before the link.

#ifndef PTXFORGE_PASSES_FRONTENDS_H
#define PTXFORGE_PASSES_FRONTENDS_H

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

/// Makes a module of a Rust library fit to link beside others. Reads no
/// function body. Returns whether it changed anything.
bool prepareRust(llvm::Module &M);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_LINKER_INPUT_VERIFYINPUTS_H
#define PTXFORGE_LINKER_INPUT_VERIFYINPUTS_H

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

class Diagnostics;

/// Runs LLVM's verifier on freshly imported code, and blames a fault on the
/// file that it came from. Faulty debug info is dropped with a warning.
void verifyImported(llvm::Module &M, Diagnostics &Diag);

} // namespace ptxforge

#endif

// How the types of kernels' parameters travel in a module.

#ifndef PTXFORGE_PASSES_PREPARE_SIGNATURES_H
#define PTXFORGE_PASSES_PREPARE_SIGNATURES_H

#include "target/Signature.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ptxforge {

/// For a front end that knows them.
void noteSignature(llvm::Function &Kernel, const Signature &S);

/// Adds those that were noted, and those that rustc's full debug info tells.
void readSignatures(const llvm::Module &M, Signatures &Found);

/// Removes the notes.
void forgetSignatures(llvm::Module &M);

} // namespace ptxforge

#endif

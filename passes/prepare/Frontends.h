// Rewrites that ptxcc applies to what a front end makes, before the link.

#ifndef PTXFORGE_PASSES_PREPARE_FRONTENDS_H
#define PTXFORGE_PASSES_PREPARE_FRONTENDS_H

#include "llvm/ADT/DenseMap.h"
#include "llvm/Support/Alignment.h"

namespace llvm {
class Module;
class Type;
} // namespace llvm

namespace ptxforge {

/// Makes a module of a Rust library fit to link beside others. Reads no
/// function body. Returns whether it changed anything.
bool prepareRust(llvm::Module &M);

/// Gives what Clang made of CUDA C++ the meaning that it has with nvcc. Runs
/// before any inlining.
void prepareCuda(llvm::Module &M);

/// Adds the PTX version that its inline PTX needs to each function's features.
void noteInlinePtx(llvm::Module &M);

using StructAlignments = llvm::DenseMap<llvm::Type *, llvm::Align>;

/// Gives each result that is one of these structs its alignment.
void alignResults(llvm::Module &M, const StructAlignments &Alignments);

} // namespace ptxforge

#endif

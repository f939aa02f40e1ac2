#ifndef PTXFORGE_DRIVER_CLANG_CASTALIGNMENTS_H
#define PTXFORGE_DRIVER_CLANG_CASTALIGNMENTS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

/// Gives the result of each cast the alignment of its type. It must come before
/// the code generator, or the writer of a precompiled header.
std::unique_ptr<clang::ASTConsumer> trustCastAlignments();

/// Aligns each variable for the accesses made to it.
void alignForAccesses(llvm::Module &M);

} // namespace ptxforge

#endif

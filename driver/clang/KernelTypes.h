#ifndef PTXFORGE_DRIVER_CLANG_KERNELTYPES_H
#define PTXFORGE_DRIVER_CLANG_KERNELTYPES_H

namespace clang {
class CodeGenerator;
} // namespace clang

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

/// Notes the signature of each kernel of \p M, which \p Generator has made.
void noteKernelTypes(llvm::Module &M, clang::CodeGenerator &Generator);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_DRIVER_CLANG_NVCCPREPROCESSOR_H
#define PTXFORGE_DRIVER_CLANG_NVCCPREPROCESSOR_H

namespace clang {
class Preprocessor;
} // namespace clang

namespace ptxforge {

/// Makes \p PP read what was written for nvcc: its macro __NVCC__, its pragmas,
/// and operands of `asm` with no comma between them.
void imitateNvcc(clang::Preprocessor &PP);

} // namespace ptxforge

#endif

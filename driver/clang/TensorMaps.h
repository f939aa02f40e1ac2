#ifndef PTXFORGE_DRIVER_CLANG_TENSORMAPS_H
#define PTXFORGE_DRIVER_CLANG_TENSORMAPS_H

#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace ptxforge {

/// Makes each const parameter of a kernel that may hold a tensor map a
/// __grid_constant__. It must come before the code generator.
std::unique_ptr<clang::ASTConsumer> keepTensorMapsInPlace();

} // namespace ptxforge

#endif

// Host code matters to a module in one way: it instantiates kernel templates.
// Where there are none, a file whose host code Clang refuses can do without it.

#ifndef PTXFORGE_DRIVER_CLANG_HOSTCODE_H
#define PTXFORGE_DRIVER_CLANG_HOSTCODE_H

#include "llvm/ADT/StringRef.h"
#include <memory>

namespace clang {
class ASTConsumer;
} // namespace clang

namespace ptxforge {

/// Sets \p HasKernelTemplates if there is one outside the folder
/// \p ToolkitHeaders, whose kernels only its own host code can launch. If Clang
/// is told to skip bodies, it limits that to host functions.
std::unique_ptr<clang::ASTConsumer>
watchHostCode(llvm::StringRef ToolkitHeaders, bool &HasKernelTemplates);

} // namespace ptxforge

#endif

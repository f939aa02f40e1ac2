#ifndef PTXFORGE_DRIVER_CLANG_RESULTALIGNMENTS_H
#define PTXFORGE_DRIVER_CLANG_RESULTALIGNMENTS_H

#include "passes/prepare/Frontends.h"
#include <memory>

namespace clang {
class ASTConsumer;
class CodeGenerator;
} // namespace clang

namespace ptxforge {

/// Fills \p Found with the structs that functions return. It must come before
/// the code generator, which runs the passes.
std::unique_ptr<clang::ASTConsumer>
findResultAlignments(clang::CodeGenerator &Generator, StructAlignments &Found);

} // namespace ptxforge

#endif

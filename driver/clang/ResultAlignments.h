#ifndef PTXFORGE_DRIVER_CLANG_RESULTALIGNMENTS_H
#define PTXFORGE_DRIVER_CLANG_RESULTALIGNMENTS_H

#include "passes/prepare/Frontends.h"
#include <memory>

namespace clang {
class CodeGenAction;
} // namespace clang

namespace ptxforge {

/// Clang's action that emits bitcode. Before any pass runs, it also fills
/// \p Found with the structs that functions return.
std::unique_ptr<clang::CodeGenAction>
emitBitcodeAndFindResults(StructAlignments &Found);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_LINKER_PARTS_MERGEPTX_H
#define PTXFORGE_LINKER_PARTS_MERGEPTX_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include <string>

namespace ptxforge {

/// Joins the PTX of a module's parts. Those with the variables come first. The
/// names in \p Internal were visible only so that the parts could refer to each
/// other. \p Order names all functions, in an order that each part keeps to.
std::string mergePtx(llvm::ArrayRef<std::string> Parts,
                     const llvm::StringSet<> &Internal,
                     llvm::ArrayRef<std::string> Order);

} // namespace ptxforge

#endif

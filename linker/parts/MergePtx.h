#ifndef PTXFORGE_LINKER_PARTS_MERGEPTX_H
#define PTXFORGE_LINKER_PARTS_MERGEPTX_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/StringSet.h"
#include <string>

namespace ptxforge {

/// Joins the PTX of a module's parts. The first holds the variables and the
/// others the functions. The names in \p Internal were visible only so that the
/// parts could refer to each other.
std::string mergePtx(llvm::ArrayRef<std::string> Parts,
                     const llvm::StringSet<> &Internal);

} // namespace ptxforge

#endif

// ptxas, which is also the driver's compiler, works through all of a module's
// symbols for each of its functions. A large crate of tests has thousands of
// either, and takes many minutes. Cut into parts that declare only what they
// use, it takes time in proportion to its size, and on all cores.

#ifndef PTXFORGE_TARGET_PTXPARTS_H
#define PTXFORGE_TARGET_PTXPARTS_H

#include "llvm/ADT/StringRef.h"
#include <string>
#include <vector>

namespace ptxforge {

/// Relocatable modules of about \p Bytes each, that link to what \p Ptx is.
/// None if that is small, or holds what cannot be cut, such as debug sections.
std::vector<std::string> cutPtx(llvm::StringRef Ptx, size_t Bytes = 256 << 10);

} // namespace ptxforge

#endif

#ifndef PTXFORGE_SUPPORT_BUILDID_H
#define PTXFORGE_SUPPORT_BUILDID_H

#include <string>

namespace ptxforge {

/// The hash that the system's linker took of this program, LLVM included. It
/// belongs in the key of all that we cache of our own making: two builds of one
/// version need not make the same.
std::string buildId();

} // namespace ptxforge

#endif

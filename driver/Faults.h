#ifndef PTXFORGE_DRIVER_FAULTS_H
#define PTXFORGE_DRIVER_FAULTS_H

namespace ptxforge {

class Diagnostics;

/// From here on a crash, a fatal error of LLVM, a lack of memory or reading
/// that does not end stops the process with status 1 and a message that names
/// the file or the function at hand. \p Diag must live until the process exits.
void handleFaults(const Diagnostics &Diag);

} // namespace ptxforge

#endif

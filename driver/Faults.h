#ifndef PTXFORGE_DRIVER_FAULTS_H
#define PTXFORGE_DRIVER_FAULTS_H

#include "llvm/ADT/StringRef.h"

namespace ptxforge {

/// From here on a crash, a fatal error of LLVM or a lack of memory ends the
/// process with status 1 and a message that names the file or the function at
/// hand. \p Program must outlive the process.
void handleFaults(llvm::StringRef Program);

} // namespace ptxforge

#endif

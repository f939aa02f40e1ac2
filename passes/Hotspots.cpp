#include "passes/Hotspots.h"
namespace ptxforge {
Hotspots findHotspots(llvm::Module &) { return {}; }
} // namespace ptxforge

#include "linker/Parallel.h"
#include "passes/Pipelines.h"
#include "llvm/Support/TimeProfiler.h"
namespace ptxforge {
void optimizeInParallel(llvm::Module &M, const MachineSpec &Spec,
                        const Config &C, std::vector<std::string> &) {
  llvm::TimeTraceScope T("Optimize");
  optimize(M, Spec, C.Passes);
}
std::string emitInParallel(llvm::Module &M, const MachineSpec &Spec,
                           const Config &, std::vector<std::string> &) {
  llvm::TimeTraceScope T("Emit");
  return emitPtx(M, Spec);
}
} // namespace ptxforge

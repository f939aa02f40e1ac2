#ifndef PTXFORGE_PASSES_PIPELINE_ANALYSES_H
#define PTXFORGE_PASSES_PIPELINE_ANALYSES_H

#include <memory>

namespace llvm {
class Module;
class TargetMachine;
template <typename IRUnitT, typename... ExtraArgTs> class AnalysisManager;
} // namespace llvm

namespace ptxforge {

class PassControl;

/// The analyses that the optimizer's passes ask for. llvm::PassBuilder would
/// register them too, but it links in every pass that LLVM has, and their
/// static constructors take a tenth of a small link.
class Analyses {
public:
  Analyses(llvm::TargetMachine &Machine, PassControl &Control);
  ~Analyses();

  llvm::AnalysisManager<llvm::Module> &forModules();

private:
  struct Managers;
  std::unique_ptr<Managers> All;
};

} // namespace ptxforge

#endif

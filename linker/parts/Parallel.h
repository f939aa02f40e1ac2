// The two slow steps of a link. If the module is large, they are spread over
// threads, and done only for the parts that are not in the cache. How a module
// is split depends on the module alone, so the result is always the same bytes.

#ifndef PTXFORGE_LINKER_PARTS_PARALLEL_H
#define PTXFORGE_LINKER_PARTS_PARALLEL_H

#include "linker/Config.h"
#include "linker/parts/Split.h"

namespace ptxforge {

class PassControl;
struct PassContext;

class ParallelSteps {
public:
  /// LLVM's errors go to \p Errors.
  ParallelSteps(llvm::Module &M, const Config &C, PassControl &Control,
                LinkCache &Cache, std::vector<std::string> &Errors)
      : M(M), C(C), Control(Control), Cache(Cache), Errors(Errors) {}

  void optimize(PassContext Ctx);
  /// Returns the PTX of the module, which is of no use afterwards.
  std::string emit(PassContext Ctx);

private:
  Split split(std::vector<Part> Parts);
  void run(Split &Whole, const Split::Task &Job, PassContext &Ctx);

  llvm::Module &M;
  const Config &C;
  PassControl &Control;
  LinkCache &Cache;
  std::vector<std::string> &Errors;
  /// Whether the module is split only to keep two threads busy. Its parts then
  /// stay out of the cache, and the heaviest stays in the module.
  bool IsHalved = false;
  /// The PTX of the kernels that optimize() has finished, or of the heaviest
  /// half.
  std::vector<std::string> Finished;
};

} // namespace ptxforge

#endif

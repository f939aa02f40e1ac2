#ifndef PTXFORGE_PASSES_ATOMICS_MEMORYMODEL_H
#define PTXFORGE_PASSES_ATOMICS_MEMORYMODEL_H

#include "passes/utils/Atomics.h"
#include <string>
#include <vector>

namespace ptxforge {

class Diagnostics;

/// What the atomics, fences and barriers of a module promise, kept so that the
/// PTX can be held to it.
class MemoryModel {
public:
  MemoryModel(llvm::Module &M, const PassOptions &Options);

  /// Reports each function whose PTX is weaker than its IR was.
  void verify(llvm::StringRef Ptx, Diagnostics &Diag) const;

  struct Operation {
    enum class Kind : uint8_t { Load, Store, Update, Fence, Barrier };
    Kind TheKind;
    llvm::AtomicOrdering Ordering;
    Scope TheScope;
  };

private:
  struct Promise {
    std::string Function;
    std::string Site;
    std::vector<Operation> Operations;
  };
  std::vector<Promise> Promises;
};

} // namespace ptxforge

#endif

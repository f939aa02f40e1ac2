// Divides a module among parts that threads can work on alone, in such a way
// that an edit changes few of them.

#ifndef PTXFORGE_LINKER_PARTS_PARTITION_H
#define PTXFORGE_LINKER_PARTS_PARTITION_H

#include <cstddef>
#include <vector>

namespace llvm {
class GlobalObject;
class Module;
} // namespace llvm

namespace ptxforge {

struct Part {
  std::vector<llvm::GlobalObject *> Owned;
  /// Others' functions that this part may inline, and constants that it may
  /// read.
  std::vector<llvm::GlobalObject *> Borrowed;
  /// How many usual parts it would fill; 0 for most.
  size_t Weight = 0;
};

/// Whether \p M is large enough to gain from a split.
bool isWorthSplitting(const llvm::Module &M);
/// The backend is slow on these too, though the optimizer is not.
bool hasManyVariables(const llvm::Module &M);

/// Keeps each function with its only user, so that inlining goes as it would in
/// the whole module; only a large cold one goes apart. No part owns a variable.
/// Empty if all would be one part.
std::vector<Part> partitionForOptimizer(llvm::Module &M);

/// For a module that stays out of the cache, once its calls are inlined: two
/// parts that are as even as can be. Empty if a second thread would not pay.
std::vector<Part> halveForOptimizer(llvm::Module &M);

/// Deals out the variables, and the functions that are yet to be lowered; those
/// into two even parts if \p Halves.
std::vector<Part> partitionForBackend(llvm::Module &M, bool Halves);

/// Takes the part with the most code out of \p Parts, of which there are some.
/// It is to stay in the module: a trip through bitcode would delay the link.
void keepHeaviest(std::vector<Part> &Parts);

} // namespace ptxforge

#endif

// Divides a module's functions among parts that threads can work on alone.

#ifndef PTXFORGE_LINKER_PARTS_PARTITION_H
#define PTXFORGE_LINKER_PARTS_PARTITION_H

#include <vector>

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ptxforge {

struct Part {
  std::vector<llvm::Function *> Owned;
  /// Other parts' functions that this one may inline.
  std::vector<llvm::Function *> Borrowed;
};

/// Keeps each function with its only user, so that inlining goes as it would in
/// the whole module. Empty if the module is too small to gain from a split.
std::vector<Part> partitionForOptimizer(llvm::Module &M);

/// Deals out the functions by size alone. Empty as above.
std::vector<Part> partitionForBackend(llvm::Module &M);

} // namespace ptxforge

#endif

// What would have to be small for a kernel's indices to fit in 32 bits, and
// what that would save.

#ifndef PTXFORGE_PASSES_LOOPS_SMALLINDICES_H
#define PTXFORGE_PASSES_LOOPS_SMALLINDICES_H

#include "passes/Passes.h"
#include "llvm/ADT/MapVector.h"
#include "llvm/ADT/SetVector.h"

namespace llvm {
class GetElementPtrInst;
class Instruction;
class Value;
} // namespace llvm

namespace ptxforge {

/// A product and a few terms add up to less than 2^31.
inline constexpr unsigned TermBits = 28, ProductBits = 30;

struct SmallIndices {
  /// An address that lies so many elements after an earlier one.
  struct Neighbour {
    llvm::GetElementPtrInst *Address, *Earlier;
    int64_t Distance;
  };

  /// All that is to be tested can be worked out in front of this.
  llvm::Instruction *Start;
  /// The values to test, and how many bits each may have.
  llvm::MapVector<llvm::Value *, unsigned> Tested;
  /// The products to test: for each factor, those that it is multiplied by.
  llvm::MapVector<llvm::Value *, llvm::SmallSetVector<llvm::Value *, 4>>
      Products;
  /// The instructions that then fit, and whether each has a sign.
  llvm::SmallVector<std::pair<llvm::Instruction *, bool>> Fitting;
  llvm::SmallVector<Neighbour> Neighbours;
  /// In instructions of the GPU on the usual way, less those of the tests.
  int Saved = 0;
  /// How many that way has now.
  int Size = 0;
  /// The last thing that kept a term from being tested, such as a division.
  llvm::Instruction *Obstacle = nullptr;
};

/// \p Start is in no cycle. Loops are left as they are.
SmallIndices findSmallIndices(llvm::Instruction &Start,
                              llvm::AnalysisManager<llvm::Function> &FAM);

} // namespace ptxforge

#endif

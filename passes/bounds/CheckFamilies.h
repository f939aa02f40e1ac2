// Terms of checks that one test can stand for.

#ifndef PTXFORGE_PASSES_BOUNDS_CHECKFAMILIES_H
#define PTXFORGE_PASSES_BOUNDS_CHECKFAMILIES_H

#include "passes/bounds/IndexCeilings.h"

namespace llvm {
class DataLayout;
class ScalarEvolution;
} // namespace llvm

namespace ptxforge {

/// The terms `Index + c < Length`, for some c from Low to High. Without a
/// Length it is one term of any other form, which must equal Wanted.
struct Family {
  llvm::Value *Index, *Length;
  bool Wanted = true;
  int64_t Low = 0, High = 0;
  /// The c of those terms, and of those that say `Index + c != Length`.
  llvm::SmallVector<int64_t, 2> Below = {}, Unequal = {};
  /// With this, it is all the terms whose index is no larger.
  std::optional<Ceiling> Most = std::nullopt;
  /// With this, it is a row of so many steps, of which the first leads there.
  llvm::Value *Second = nullptr;
  uint64_t Steps = 0;
};

/// In the order of their first terms.
using Families = llvm::SmallVector<Family, 0>;

/// A u32 or i32 index wraps before it is extended.
llvm::Value *unextended(llvm::Value *Index);

/// \p Term passes if it equals \p Wanted.
void addTerm(Families &All, llvm::Value *Term, bool Wanted,
             llvm::ScalarEvolution &SE);

/// Makes one family of those that have the same length, and the same ceiling of
/// values that are \p AtHand at the end of \p Head.
void shareCeilings(Families &All, llvm::BasicBlock &Head,
                   const llvm::DominatorTree &DT,
                   llvm::function_ref<bool(llvm::Value *)> AtHand);

/// Makes one family of each row of indices that lie a variable apart.
void joinRows(Families &All, llvm::ScalarEvolution &SE);

/// Whether the family's test fails only if one of its terms does.
bool isExact(const Family &F, const llvm::DataLayout &DL);

/// A test that passes only if all terms do. With \p InHalves, a 32-bit index is
/// compared with the low half of its length.
llvm::Value *emitTest(const Family &F, bool InHalves, llvm::IRBuilderBase &B);

} // namespace ptxforge

#endif

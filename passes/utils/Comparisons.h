#ifndef PTXFORGE_PASSES_UTILS_COMPARISONS_H
#define PTXFORGE_PASSES_UTILS_COMPARISONS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/IR/CmpPredicate.h"
#include <optional>

namespace llvm {
class DominatorTree;
class PHINode;
} // namespace llvm

namespace ptxforge {

/// What is known of two integers or pointers. It never says "greater".
struct Comparison {
  llvm::CmpInst::Predicate Predicate;
  llvm::Value *Left, *Right;

  bool operator==(const Comparison &) const = default;
};

/// If \p V is a comparison, what is known when it has the value \p Holds.
std::optional<Comparison> asLess(llvm::Value *V, bool Holds);

/// Adds the comparisons that hold when \p Condition has the value \p Holds.
void addFacts(llvm::Value *Condition, bool Holds,
              llvm::SmallVectorImpl<Comparison> &Facts);

/// Adds those that hold on the one edge from \p From to \p To.
void addFactsOfEdge(llvm::BasicBlock &From, const llvm::BasicBlock &To,
                    llvm::SmallVectorImpl<Comparison> &Facts);

/// What the branches on the way to \p BB have found.
llvm::SmallVector<Comparison> factsAt(llvm::BasicBlock &BB,
                                      const llvm::DominatorTree &DT);

/// Adds the bounds that \p Counter was tested against on all ways to it.
void addFactsOf(llvm::PHINode &Counter, const llvm::DominatorTree &DT,
                llvm::SmallVectorImpl<Comparison> &Facts);

/// The first of \p Facts that \p Index, or what it is extended from, is below
/// a number that \p Accepts.
const Comparison *findBound(llvm::Value *Index,
                            llvm::ArrayRef<Comparison> Facts,
                            llvm::function_ref<bool(llvm::Value *)> Accepts);

} // namespace ptxforge

#endif

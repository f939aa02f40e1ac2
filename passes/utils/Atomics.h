// One view of LLVM's five kinds of atomic instruction.

#ifndef PTXFORGE_PASSES_UTILS_ATOMICS_H
#define PTXFORGE_PASSES_UTILS_ATOMICS_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include "llvm/Support/Alignment.h"
#include "llvm/Support/AtomicOrdering.h"
#include <optional>

namespace llvm {
class Function;
class Instruction;
class Module;
class Type;
class Use;
} // namespace llvm

namespace ptxforge {

struct PassOptions;

/// Narrowest first.
enum class Scope : uint8_t { Thread, Block, Cluster, Device, System };

/// As PTX spells it: "cta", "cluster", "gpu" or "sys".
llvm::StringRef ptxName(Scope S);

struct Atomic {
  explicit Atomic(llvm::Instruction &I);

  llvm::Use *Pointer = nullptr; ///< Null for a fence.
  llvm::Type *ValueType = nullptr;
  llvm::Align Alignment;
  /// For a compare-exchange, strong enough for success and for failure.
  llvm::AtomicOrdering Ordering;
  /// Empty if the scope has a name that NVPTX does not know.
  std::optional<Scope> TheScope;

  /// The scope after --atomic-scope.
  Scope scope(const PassOptions &Options) const;
  /// Whether the memory is known to be one that no other thread writes.
  bool isPrivate() const;
};

llvm::SmallVector<llvm::Instruction *> findAtomics(llvm::Module &M);

/// Whether \p I is inline PTX, as in CUDA's own atomics, with one of \p Words.
bool spells(const llvm::Instruction &I, llvm::ArrayRef<llvm::StringRef> Words);

/// An atomic or a volatile access, in IR or in inline PTX.
bool isSynchronizing(const llvm::Instruction &I);

/// Gives the atomics of \p F that have the system's scope that of the device.
void narrowToDevice(llvm::Function &F);

} // namespace ptxforge

#endif

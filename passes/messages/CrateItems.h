// How the linker knows the items of Rust's libraries and of the device crate.
// The crate exports no names, since rustc would make each a root of every link.

#ifndef PTXFORGE_PASSES_MESSAGES_CRATEITEMS_H
#define PTXFORGE_PASSES_MESSAGES_CRATEITEMS_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace llvm {
class GlobalValue;
class Module;
} // namespace llvm

namespace ptxforge {

/// Whether \p GV is the item at \p Path, or an instance of it.
bool isRustItem(const llvm::GlobalValue &GV, llvm::StringRef Path);

/// There may be several: a link can hold two builds of the crate.
llvm::SmallVector<llvm::GlobalValue *> findRustItems(llvm::Module &M,
                                                     llvm::StringRef Path);

/// The method of one of core::fmt's traits.
struct Formatter {
  std::string Type;
  std::string Trait; ///< Without its modules.
};
std::optional<Formatter> asFormatter(const llvm::GlobalValue &GV);

} // namespace ptxforge

#endif

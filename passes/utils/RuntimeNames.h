// What the name of a symbol says about it.

#ifndef PTXFORGE_PASSES_UTILS_RUNTIMENAMES_H
#define PTXFORGE_PASSES_UTILS_RUNTIMENAMES_H

#include "llvm/ADT/StringRef.h"
#include <optional>
#include <string>

namespace ptxforge {

/// Whether the CUDA driver defines \p Name when it loads the module.
bool isSuppliedByDriver(llvm::StringRef Name);

/// Whether \p Name is one of C's or CUDA's inexact math functions.
bool isMathFunction(llvm::StringRef Name);

/// Whether \p Name is a hook of Rust's runtime, such as the panic handler; or
/// the one that is called \p Which.
bool isRustHook(llvm::StringRef Name, llvm::StringRef Which = "");

/// Whether a Rust item of this name lacks #[no_mangle] and #[export_name].
bool isMangledRust(llvm::StringRef Name);

/// Of a module or a method called `fmt`, in either of Rust's mangling schemes.
bool isRustFormatter(llvm::StringRef Name);

/// A function of the libm crate, or a conversion of the half crate.
struct SoftwareMath {
  bool IsLibm;
  std::string Name; ///< Without its modules.
};
std::optional<SoftwareMath> asSoftwareMath(llvm::StringRef Symbol);

} // namespace ptxforge

#endif

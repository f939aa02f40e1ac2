// The device crate's #[kernel], which is built when a crate first needs it.

#ifndef PTXFORGE_DRIVER_RUST_KERNELATTRIBUTE_H
#define PTXFORGE_DRIVER_RUST_KERNELATTRIBUTE_H

#include "driver/rust/RustToolchain.h"

namespace ptxforge {

/// The flags that give a crate `ptxforge` with the attribute.
llvm::Expected<std::vector<std::string>>
flagsForKernelAttribute(const RustToolchain &Rust, const Job &J);

/// Whether \p Source seems to use it.
bool namesKernelAttribute(llvm::StringRef Source);
/// Whether rustc has failed with these \p Errors for want of it.
bool missesKernelAttribute(llvm::StringRef Errors);

} // namespace ptxforge

#endif

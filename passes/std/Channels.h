// std's channels are generic, so they are compiled into users' crates, and can
// be told only by their path.

#ifndef PTXFORGE_PASSES_STD_CHANNELS_H
#define PTXFORGE_PASSES_STD_CHANNELS_H

#include "llvm/ADT/SmallVector.h"

namespace llvm {
class Function;
class Module;
} // namespace llvm

namespace ptxforge {

/// The functions of std::sync::mpmc, on which std::sync::mpsc stands.
llvm::SmallVector<llvm::Function *> findChannelCode(llvm::Module &M);

/// Gives the scope of the device to the atomics of \p Code, also where it calls
/// core's functions for them.
void narrowChannels(llvm::ArrayRef<llvm::Function *> Code);

} // namespace ptxforge

#endif

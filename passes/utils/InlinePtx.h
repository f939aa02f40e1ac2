// The address operands of inline PTX.

#ifndef PTXFORGE_PASSES_UTILS_INLINEPTX_H
#define PTXFORGE_PASSES_UTILS_INLINEPTX_H

#include "llvm/ADT/SmallVector.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace llvm {
class CallInst;
class Value;
} // namespace llvm

namespace ptxforge {

/// A pointer that the text uses only as a whole address.
struct InlineAddress {
  llvm::CallInst *Call;
  unsigned Argument;
  std::string Spelling; ///< Such as `[$1]`.

  llvm::Value *pointer() const;
  llvm::StringRef text() const;
  /// Gives the call this text, and this pointer in place of the one it has.
  void replace(llvm::StringRef Text, llvm::Value *Pointer) const;
};

/// Empty if \p Call is not inline PTX.
llvm::SmallVector<InlineAddress, 2> inlineAddresses(llvm::CallInst &Call);

} // namespace ptxforge

#endif

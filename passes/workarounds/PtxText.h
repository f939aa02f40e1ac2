// Reads the backend's output just far enough to replace an instruction. The
// backend makes negations, for one, out of a dozen operations of IR, so only
// here can every one be seen.

#ifndef PTXFORGE_PASSES_WORKAROUNDS_PTXTEXT_H
#define PTXFORGE_PASSES_WORKAROUNDS_PTXTEXT_H

#include "llvm/ADT/ArrayRef.h"
#include "llvm/ADT/DenseMap.h"
#include "llvm/ADT/DenseSet.h"
#include "llvm/ADT/STLFunctionalExtras.h"
#include "llvm/ADT/StringRef.h"
#include <string>

namespace ptxforge {

/// A line of a function that names a register.
struct PtxLine {
  llvm::StringRef Text;
  /// Such as "neg.s32". Empty for inline PTX, which stays as it was written.
  llvm::StringRef Opcode;
  /// In order, so a result comes first.
  llvm::SmallVector<llvm::StringRef, 4> Registers;
  bool IsInline = false;
  /// If not empty, takes the place of the line.
  std::string Replacement;

  /// "neg" of "neg.s32".
  llvm::StringRef name() const { return Opcode.split('.').first; }
  /// "s32" of "neg.s32".
  llvm::StringRef type() const { return Opcode.rsplit('.').second; }
  /// Of an instruction with no braces or brackets. Empty past the last.
  llvm::StringRef operand(unsigned Index) const;
};

/// Calls \p Rewrite on each function whose text holds one of \p Words.
void rewriteFunctions(
    std::string &Ptx, llvm::ArrayRef<llvm::StringRef> Words,
    llvm::function_ref<void(llvm::MutableArrayRef<PtxLine>)> Rewrite);

using RegisterGraph =
    llvm::DenseMap<llvm::StringRef, llvm::SmallVector<llvm::StringRef, 2>>;

/// \p Pending and all that \p Steps lead to from there.
llvm::DenseSet<llvm::StringRef>
closureOf(llvm::SmallVector<llvm::StringRef> Pending,
          const RegisterGraph &Steps);

/// What a line does with the values that it reads.
enum class Flow : uint8_t { Ends, PassesOn, Matters };

/// The registers that a line that matters names, and those passed on to them.
llvm::DenseSet<llvm::StringRef>
registersThatMatter(llvm::ArrayRef<PtxLine> Lines,
                    llvm::function_ref<Flow(const PtxLine &)> FlowOf);

} // namespace ptxforge

#endif

// Just enough reading of the PTX that LLVM writes to take it apart.

#ifndef PTXFORGE_TARGET_PTXTEXT_H
#define PTXFORGE_TARGET_PTXTEXT_H

#include "llvm/ADT/StringRef.h"
#include <cstdint>
#include <vector>

namespace ptxforge {

struct Gpu;

/// One top-level statement.
struct PtxItem {
  enum class Kind : uint8_t {
    Header,    ///< .version, .target or .address_size
    File,      ///< .file
    Prototype, ///< A function with no body.
    Function,
    Variable,
    Other,
  };
  Kind TheKind;
  llvm::StringRef Name; ///< Of a prototype, a function or a variable.
  llvm::StringRef Text;
  bool IsKernel = false;
};

std::vector<PtxItem> splitPtx(llvm::StringRef Ptx);

/// The mnemonics of a function's instructions, such as "ld.global.b32".
std::vector<llvm::StringRef> mnemonics(const PtxItem &Function);

struct PtxParam {
  uint64_t Offset, Size, Alignment;
};

/// As the CUDA driver lays them out for \p G.
std::vector<PtxParam> kernelParams(const PtxItem &Kernel, const Gpu &G);

} // namespace ptxforge

#endif

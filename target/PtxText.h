// Just enough reading of the PTX that LLVM writes to take it apart.

#ifndef PTXFORGE_TARGET_PTXTEXT_H
#define PTXFORGE_TARGET_PTXTEXT_H

#include "llvm/ADT/StringRef.h"
#include <array>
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

/// The names in an item, with its own, and as often as they occur. Mnemonics
/// and labels may be among them.
std::vector<llvm::StringRef> namesIn(const PtxItem &Item);

/// What comes before the body or the first value.
llvm::StringRef headOf(const PtxItem &Item);

/// Splits off a first word such as .visible or .extern, with the space after
/// it.
std::pair<llvm::StringRef, llvm::StringRef> splitLinkage(llvm::StringRef Text);

struct PtxParam {
  uint64_t Offset, Size, Alignment;
};

/// As the CUDA driver lays them out for \p G.
std::vector<PtxParam> kernelParams(const PtxItem &Kernel, const Gpu &G);

/// What the directives of a kernel say; 0 means nothing.
struct PtxLimits {
  unsigned MaxThreads = 0, MinBlocks = 0, MaxRegisters = 0,
           MaxClusterBlocks = 0;
  /// The only shapes that it may be launched with.
  std::array<unsigned, 3> Block = {}, Cluster = {};
};

PtxLimits kernelLimits(const PtxItem &Kernel);

struct PtxFrame {
  uint64_t Bytes = 0;
  std::vector<llvm::StringRef> Callees;
  /// False if it calls through a pointer, or allocates as it runs.
  bool IsFixed = true;
};

PtxFrame frameOf(const PtxItem &Function);

} // namespace ptxforge

#endif

// What --report says about a kernel's optimized IR.

#ifndef PTXFORGE_PASSES_DIAGNOSE_REPORTFINDINGS_H
#define PTXFORGE_PASSES_DIAGNOSE_REPORTFINDINGS_H

#include "llvm/ADT/StringMap.h"
#include <string>
#include <vector>

namespace llvm {
class Module;
} // namespace llvm

namespace ptxforge {

struct SourcePlace {
  std::string Function; ///< Demangled.
  std::string File;     ///< Empty without debug info.
  unsigned Line = 0;
  std::string Crate; ///< Empty unless it is Rust, with debug info.
  bool operator==(const SourcePlace &) const = default;
};

struct LocalArray {
  SourcePlace Place;
  uint64_t Bytes;
  bool operator==(const LocalArray &) const = default;
};

/// A call of math that a crate works out in software.
struct SoftwareCall {
  SourcePlace Place;
  std::string Callee; ///< With its crate.
  bool operator==(const SoftwareCall &) const = default;
};

/// Covers the kernel and the functions that it calls.
struct KernelFindings {
  std::vector<SourcePlace> ChecksInLoops;
  std::vector<LocalArray> LocalArrays;
  std::vector<SoftwareCall> SoftwareCalls;
  unsigned MaxThreads = 0; ///< Its launch bound, or 0.
};

/// By kernel name.
using ReportFindings = llvm::StringMap<KernelFindings>;

ReportFindings findForReport(llvm::Module &M);

} // namespace ptxforge

#endif
